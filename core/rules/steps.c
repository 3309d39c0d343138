#include "core/rules/steps.h"

/* The open steps of one name, whoever owns them. */
struct step_name {
    struct entry entry;
    LIST_HEAD(, step) open;
};

/* Under 0.x, all owners share the names of steps. */
static uint64_t space_of(const struct steps *steps, const struct owner *owner) {
    return (owner && !is_0x(steps->ctx) ? owner->entry.hash : 0) << 1 | SPACE_DERIVED | 1;
}

static void close_step(struct steps *steps, struct step *step) {
    step->open = false;
    TAILQ_REMOVE(&steps->open, step, open_link);
    LIST_REMOVE(step, name_link);
}

void on_step_started(struct steps *steps, const struct event *event, struct owner *tag) {
    struct jvalue id = event_field(event, FIELD_STEP_NAME);
    struct step_name *name = ids_get(steps->ids, SPACE_STEP_NAME, id, sizeof *name, NULL);
    struct step *step = ids_get(steps->ids, space_of(steps, tag), id, sizeof *step, NULL);
    if (!name || !step) {
        return;
    }
    if (step->open) {
        report(steps->ctx, CHECK_STEP_STARTED_TWICE, related_to(step->opened_at, here("/stepName")),
               "step %s is already open; finish it first, or give the second another name",
               show(step->entry.key).text);
        step->spare_ends++;
        return;
    }
    step->spare_ends = step->run == steps->ctx->run_serial ? step->spare_ends : 0;
    step->run = steps->ctx->run_serial;
    step->open = true;
    step->owner = tag;
    step->opened_at = steps->ctx->place.index;
    TAILQ_INSERT_TAIL(&steps->open, step, open_link);
    LIST_INSERT_HEAD(&name->open, step, name_link);
}

static void report_wrong_owner(struct context *ctx, const struct step *step,
                               const struct owner *tag) {
    report(ctx, tag ? CHECK_OWNER_MISMATCH : CHECK_OWNER_MISMATCH_OTHER, here("/subagentRunId"),
           "step %s was started by %s but is finished by %s; tag both events alike",
           show(step->entry.key).text, owner_show(step->owner).text, owner_show(tag).text);
}

/* Steps of one name nest, so each start needs its finish. */
static void finish_as_0x(struct steps *steps, struct step *step, const struct owner *tag) {
    if (tag != step->owner) {
        report_wrong_owner(steps->ctx, step, tag);
    }
    if (step->spare_ends) {
        step->spare_ends--;
    } else {
        close_step(steps, step);
    }
}

void on_step_finished(struct steps *steps, const struct event *event, struct owner *tag) {
    struct jvalue id = event_string(event, FIELD_STEP_NAME);
    struct step *step = ids_find(steps->ids, space_of(steps, tag), id);
    if (step && step->open && is_0x(steps->ctx)) {
        finish_as_0x(steps, step, tag);
        return;
    }
    if (step && step->open) {
        close_step(steps, step);
        return;
    }
    if (step && step->run == steps->ctx->run_serial && step->spare_ends) {
        step->spare_ends--;
        return;
    }
    struct step_name *name = ids_find(steps->ids, SPACE_STEP_NAME, id);
    struct step *anothers = name ? LIST_FIRST(&name->open) : NULL;
    if (anothers) {
        report_wrong_owner(steps->ctx, anothers, tag);
        close_step(steps, anothers);
    } else if (jvalue_exists(id)) {
        report(steps->ctx, CHECK_STEP_NOT_OPEN, here("/stepName"),
               "step %s is not open; send STEP_STARTED with that name first", jvalue_show(id).text);
    }
}

void judge_open_steps(struct steps *steps) {
    for (const struct step *step = TAILQ_FIRST(&steps->open); step;
         step = TAILQ_NEXT(step, open_link)) {
        report(steps->ctx, CHECK_STEP_LEFT_OPEN,
               about(subject_keep_step(steps->ctx, step->entry.key),
                     left_open_since(steps->ctx, step->opened_at)),
               "the run finishes with step %s still open; send STEP_FINISHED first",
               show(step->entry.key).text);
    }
}

void steps_reset(struct steps *steps) {
    while (!TAILQ_EMPTY(&steps->open)) {
        close_step(steps, TAILQ_FIRST(&steps->open));
    }
    TAILQ_INIT(&steps->open);
}
