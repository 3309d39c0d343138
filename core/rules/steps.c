#include "core/rules/rules.h"

static uint64_t space_of(const struct owner *owner) {
    return (owner ? owner->entry.hash : 0) << 1 | SPACE_DERIVED | 1;
}

static void close_step(agui_validator *v, struct step *step) {
    step->open = false;
    TAILQ_REMOVE(&v->open.steps, step, open_link);
    LIST_REMOVE(step, name_link);
}

void on_step_started(agui_validator *v, const struct event *event, struct owner *tag) {
    struct jvalue id = event_field(event, FIELD_STEP_NAME);
    struct step_name *name = ids_get(v, SPACE_STEP_NAME, id, sizeof *name, NULL);
    struct step *step = ids_get(v, space_of(tag), id, sizeof *step, NULL);
    if (!name || !step) {
        return;
    }
    if (step->open) {
        report(v, CHECK_STEP_STARTED_TWICE, related_to(step->opened_at, here(v, "/stepName")),
               "step %s is already open; finish it first, or give the second another name",
               show(step->entry.key).text);
        step->spare_ends++;
        return;
    }
    step->spare_ends = step->run == v->run.serial ? step->spare_ends : 0;
    step->run = v->run.serial;
    step->open = true;
    step->owner = tag;
    step->opened_at = v->place.index;
    TAILQ_INSERT_TAIL(&v->open.steps, step, open_link);
    LIST_INSERT_HEAD(&name->open, step, name_link);
}

void on_step_finished(agui_validator *v, const struct event *event, struct owner *tag) {
    struct jvalue id = event_string(event, FIELD_STEP_NAME);
    struct step *step = ids_find(v, space_of(tag), id);
    if (step && step->open) {
        close_step(v, step);
        return;
    }
    if (step && step->run == v->run.serial && step->spare_ends) {
        step->spare_ends--;
        return;
    }
    struct step_name *name = ids_find(v, SPACE_STEP_NAME, id);
    struct step *anothers = name ? LIST_FIRST(&name->open) : NULL;
    if (anothers) {
        report(v, tag ? CHECK_OWNER_MISMATCH : CHECK_OWNER_MISMATCH_OTHER,
               here(v, "/subagentRunId"),
               "step %s was started by %s but is finished by %s; tag both events alike",
               jvalue_show(id).text, owner_show(anothers->owner).text, owner_show(tag).text);
        close_step(v, anothers);
    } else if (jvalue_exists(id)) {
        report(v, CHECK_STEP_NOT_OPEN, here(v, "/stepName"),
               "step %s is not open; send STEP_STARTED with that name first", jvalue_show(id).text);
    }
}

void judge_open_steps(agui_validator *v) {
    for (const struct step *step = TAILQ_FIRST(&v->open.steps); step;
         step = TAILQ_NEXT(step, open_link)) {
        report(v, CHECK_STEP_LEFT_OPEN, untyped(related_to(step->opened_at, here(v, NULL))),
               "the run finishes with step %s still open; send STEP_FINISHED first",
               show(step->entry.key).text);
    }
}

void steps_drop(agui_validator *v) {
    while (!TAILQ_EMPTY(&v->open.steps)) {
        close_step(v, TAILQ_FIRST(&v->open.steps));
    }
}
