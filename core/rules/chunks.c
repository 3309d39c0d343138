/* Chunks stand for START, content and END. Each owner has one lane, with one item open in it. */
#include "core/rules/rules.h"

static void lane_open(agui_validator *v, struct lane *lane, enum id_space kind, struct item *item,
                      const struct event *opener) {
    lane->open = true;
    lane->borrowed = false;
    lane->kind = kind;
    lane->item = item;
    lane->traits = traits_of(v, kind, opener);
    lane->opened_at = v->place.index;
    if (item) {
        item->lane = lane;
    }
    TAILQ_INSERT_TAIL(&v->open.lanes[kind], lane, link);
}

static void lane_vacate(agui_validator *v, struct lane *lane) {
    TAILQ_REMOVE(&v->open.lanes[lane->kind], lane, link);
    lane->open = false;
    if (lane->item) {
        lane->item->lane = NULL;
    }
}

void lane_close(agui_validator *v, struct lane *lane) {
    if (!lane->open) {
        return;
    }
    if (lane->item && !lane->borrowed) {
        item_end(v, lane->item, lane->owner);
    }
    lane_vacate(v, lane);
}

static void for_each_lane(agui_validator *v, void (*close)(agui_validator *, struct lane *)) {
    for (size_t kind = 0; kind < CHUNK_KINDS; kind++) {
        while (!TAILQ_EMPTY(&v->open.lanes[kind])) {
            close(v, TAILQ_FIRST(&v->open.lanes[kind]));
        }
    }
}

void lanes_close_all(agui_validator *v) {
    for_each_lane(v, lane_close);
}

void lanes_drop(agui_validator *v) {
    for_each_lane(v, lane_vacate);
}

static bool holds(const struct lane *lane, enum id_space kind) {
    return lane->open && lane->kind == kind;
}

/* For a chunk with neither id nor tag. NULL if it could go to several. */
static struct lane *only_lane(agui_validator *v, enum id_space kind) {
    struct lane *first = TAILQ_FIRST(&v->open.lanes[kind]);
    if (!first || holds(&v->open.parent_lane, kind)) {
        return &v->open.parent_lane;
    }
    if (!TAILQ_NEXT(first, link)) {
        return first;
    }
    if (kind == SPACE_CALL) {
        v->stream.call_chunks_lost_at = (int64_t)v->summary.events;
    }
    if (first_in_run(v, RULE_AGUI1106, 0, NO_SLICE)) {
        report(v, CHECK_CHUNK_AMBIGUOUS, here(v, NULL),
               "the chunk names neither a %s nor a subagent, and several subagents have one open; "
               "add %s or subagentRunId",
               item_kinds[kind].noun, item_kinds[kind].id_pointer + 1);
    }
    return NULL;
}

static void report_cannot_open(agui_validator *v, const struct event *event, enum id_space kind,
                               const char *pointer) {
    if (first_in_run(v, RULE_AGUI504, event->type, slice_of(pointer))) {
        report(v, CHECK_CHUNK_CANNOT_OPEN, here(v, pointer),
               "the chunk must open a %s but has no %s; another event closes the one before, so "
               "repeat the opening fields after it, and do not alternate the chunks of two",
               item_kinds[kind].noun, pointer + 1);
    }
}

static void open_without_id(agui_validator *v, struct lane *lane, enum id_space kind,
                            const struct event *event) {
    report_cannot_open(v, event, kind, item_kinds[kind].id_pointer);
    /* The chunk most likely belongs to what the lane held last, which now lacks a piece. */
    if (lane->item && lane->kind == kind) {
        lane->item->run.arguments_lost = true;
    }
    lane_open(v, lane, kind, NULL, event);
}

static void open_by_chunk(agui_validator *v, struct lane *lane, struct item *item,
                          const struct event *event) {
    enum id_space kind = item->entry.space;
    bool is_explicit = item->run.open && !item->run.silent;
    if (is_explicit && !item->run.mixing_reported) {
        item->run.mixing_reported = true;
        report(
            v, CHECK_CHUNK_IN_EXPLICIT_ITEM,
            related_to(item->opened_at, here(v, item_kinds[kind].id_pointer)),
            "a chunk names %s %s, which %s opened; the two forms cannot be mixed, so use only one",
            item_kinds[kind].noun, show(item->entry.key).text, item_kinds[kind].start_type);
    } else if (!item->run.open && kind == SPACE_CALL &&
               !jvalue_exists(event_string(event, FIELD_TOOL_CALL_NAME))) {
        report_cannot_open(v, event, kind, "/toolCallName");
        item_open_silently(v, item, lane->owner);
    } else if (!item->run.open) {
        item_start(v, item, event, lane->owner);
    }
    lane_open(v, lane, kind, item, event);
    lane->borrowed = is_explicit;
    item->run.chunked |= !is_explicit;
}

static void judge_continuation(agui_validator *v, const struct lane *lane,
                               const struct event *event) {
    const struct item_kind *kind = &item_kinds[lane->kind];
    struct item *item = lane->item;
    for (size_t i = 0; i < COUNT_OF(lane->traits.values) && kind->trait_fields[i]; i++) {
        struct jvalue sent = event_string(event, kind->trait_fields[i]);
        if (jvalue_exists(sent) && !item->run.traits_reported &&
            fingerprint_of(v, sent) != lane->traits.values[i]) {
            item->run.traits_reported = true;
            report(v, CHECK_CHUNK_CHANGES_OPENER,
                   related_to(lane->opened_at, here(v, kind->trait_pointers[i])),
                   "a later chunk of %s %s has another %s than its first; set it on the first "
                   "chunk, and then repeat or omit it",
                   kind->noun, show(item->entry.key).text, kind->trait_pointers[i] + 1);
        }
    }
}

static void judge_lane_owner(agui_validator *v, struct item *item, const struct owner *tag) {
    if (tag && !item->run.owner_reported && !item->run.silent) {
        struct claim lane_claim = {item->lane->owner, v->run.serial};
        item->run.owner_reported = judge_claim(v, CHECK_OWNER_MISMATCH_OTHER, &lane_claim, tag,
                                               item_kinds[item->entry.space].noun, &item->entry);
    }
}

/* The client expands a later chunk to nothing unless it has one of these to hand on. */
static bool stands_for_content(const struct event *event) {
    return jvalue_exists(event_field(event, FIELD_DELTA)) ||
           jvalue_exists(event_field(event, FIELD_METADATA)) ||
           event_field(event, FIELD_RAW_EVENT).kind > J_NULL;
}

void on_chunk(agui_validator *v, enum id_space kind, const struct event *event, struct owner *tag) {
    struct item *item = item_get(v, kind, event_string(event, item_kinds[kind].id_field));
    struct lane *lane = item && item->lane ? item->lane
                        : item || tag      ? lane_of(v, tag)
                                           : only_lane(v, kind);
    if (!lane || v->skips.ids_lost) {
        return;
    }
    bool opens = !holds(lane, kind) || (item && item != lane->item);
    if (opens) {
        lane_close(v, lane);
        if (item) {
            open_by_chunk(v, lane, item, event);
        } else {
            open_without_id(v, lane, kind, event);
        }
    } else if (lane->item && !lane->borrowed && !lane->item->run.silent) {
        judge_lane_owner(v, lane->item, tag);
        judge_continuation(v, lane, event);
    }
    if (lane->item && (opens || stands_for_content(event))) {
        item_continue(v, lane->item, event, lane->owner);
    }
}
