#include "core/rules/items.h"

#include <inttypes.h>
#include <stdio.h>

struct traits traits_of(struct context *ctx, enum id_space kind, const struct event *event) {
    struct traits traits = {0};
    for (size_t i = 0; i < COUNT_OF(traits.values) && item_kinds[kind].trait_fields[i]; i++) {
        traits.values[i] =
            fingerprint_of(ctx, event_field(event, item_kinds[kind].trait_fields[i]));
    }
    if (kind == SPACE_TEXT && !traits.values[0]) {
        traits.values[0] = fingerprint_text(ctx, SLICE("assistant"));
    }
    return traits;
}

struct item *item_for_retired_event(struct items *items, enum id_space kind, bool is_start) {
    uint64_t *starts = &items->retired_starts[kind == SPACE_SPAN];
    *starts += is_start;
    char id[48];
    int size = snprintf(id, sizeof id, "\"(THINKING %s %" PRIu64 ")\"",
                        kind == SPACE_SPAN ? "span" : "text", *starts);
    if (first_in_run(items->ctx, RULE_AGUI1404, 0, NO_SLICE)) {
        report(items->ctx, CHECK_RETIRED_SHAPE, here(NULL),
               "%s was retired in 1.0; send the matching REASONING_* event, with a messageId",
               items->ctx->place.type);
    }
    struct item *item =
        item_get(items->ids, kind, (struct jvalue){id, (uint32_t)size, J_STRING, true});
    if (item && is_0x(items->ctx)) {
        item->run.silent = true;
    }
    return item;
}

static void judge_owner(struct context *ctx, struct item *item, enum check check,
                        const struct owner *tag) {
    if (tag && (!item->run.owner_reported || is_0x(ctx))) {
        item->run.owner_reported =
            judge_claim(ctx, check, item->claim, tag, kind_of(item)->noun, &item->entry);
    }
}

static void judge_tag(struct context *ctx, struct item *item, const struct owner *tag) {
    if (tag && !item->run.silent) {
        judge_owner(ctx, item,
                    item->chunk_stream ? CHECK_OWNER_MISMATCH_OTHER : kind_of(item)->wrong_owner,
                    tag);
    }
}

/* For an item whose START never came. Later events may refer to it, but nothing says what kind of
 * message it is, or whether a call awaits a result. */
static void excuse(struct item *item) {
    item->run.excused = true;
    if (item->entry.space == SPACE_TEXT || item->entry.space == SPACE_REASONING) {
        item->message->can_be_parent = true;
    }
}

static void open_item(struct items *items, struct item *item, struct owner *owner) {
    item->run.open = true;
    item->run.chunked = false;
    item->opened_at = items->ctx->place.index;
    if (item->first_opened_at == NO_EVENT && !item->was_closed) {
        item->first_opened_at = items->ctx->place.index;
    }
    TAILQ_INSERT_TAIL(&items->open[item->entry.space], item, open_link);
    claim_set_if_free(items->ctx, item->claim, owner);
    if (item->entry.space == SPACE_CALL) {
        call_enlist(items->calls, item);
    }
    content_begin_part(items->content, item);
}

void item_open_silently(struct items *items, struct item *item, struct owner *tag) {
    item->run.silent = true;
    item->run.text = TEXT_LOST;
    excuse(item);
    if (!item->run.open) {
        open_item(items, item, tag);
    }
}

/* As LangGraph and Agno do with an approved call. Under a new id, it would never get its result. */
static bool resumes_call(const struct item *item, struct traits traits) {
    return item->entry.space == SPACE_CALL && item->closed_at.index == NO_EVENT &&
           !item->has_answer && !item->run.answered && traits.values[0] == item->traits.values[0];
}

#define RESULT_ONLY "; to resume it, send only its TOOL_CALL_RESULT"

static bool judge_changed_traits(struct context *ctx, const struct item *item,
                                 struct traits traits) {
    for (size_t i = 0; i < COUNT_OF(traits.values); i++) {
        const char *pointer = kind_of(item)->trait_pointers[i];
        if (traits.values[i] && item->traits.values[i] &&
            traits.values[i] != item->traits.values[i]) {
            return report(
                ctx, CHECK_REOPENED_DIFFERENTLY, related_to(item->first_opened_at, here(pointer)),
                "%s %s is opened again with another %s, %s", kind_of(item)->noun,
                show(item->entry.key).text, pointer + 1,
                resumes_call(item, traits) ? "though it stays where the request has it" RESULT_ONLY
                                           : "so two things merge into one; use a new id");
        }
    }
    return false;
}

static void judge_reopening(struct context *ctx, const struct item *item, struct traits traits) {
    enum id_space kind = item->entry.space;
    if ((kind == SPACE_TEXT || kind == SPACE_CALL) && !judge_changed_traits(ctx, item, traits)) {
        report(ctx, kind == SPACE_TEXT ? CHECK_TEXT_REOPENED : CHECK_CALL_REOPENED,
               related_to(item->closed_at.index, here(kind_of(item)->id_pointer)),
               "%s %s %s, and what follows %s%s", kind_of(item)->noun, show(item->entry.key).text,
               item->closed_at.index == NO_EVENT ? "is already in the request" : "had been closed",
               kind == SPACE_TEXT ? "is added to it" : "replaces its arguments",
               resumes_call(item, traits) ? RESULT_ONLY : "; use a new id for a new one");
    }
}

bool item_stays_closed(const struct context *ctx, const struct item *item) {
    return is_0x(ctx) && item->closed_at.index != NO_EVENT &&
           (item->entry.space == SPACE_TEXT || item->entry.space == SPACE_CALL);
}

static void start_again(struct items *items, struct item *item) {
    const struct item_kind *kind = kind_of(item);
    report(items->ctx, kind->started_twice, related_to(item->opened_at, here(kind->id_pointer)),
           "%s %s is already open; send %s once, or give the second its own id", kind->noun,
           show(item->entry.key).text, kind->start_type);
    if (!is_0x(items->ctx)) {
        item->run.spare_ends++;
        content_begin_part(items->content, item);
    } else if (item->entry.space == SPACE_REASONING || item->entry.space == SPACE_SPAN) {
        item->opened_at = items->ctx->place.index;
    }
}

void item_start(struct items *items, struct item *item, const struct event *event,
                struct owner *tag) {
    if (item->run.silent) {
        item_open_silently(items, item, tag);
        return;
    }
    if (item->run.open) {
        start_again(items, item);
        return;
    }
    struct traits traits = traits_of(items->ctx, item->entry.space, event);
    item->run.reopened = item->was_closed;
    if (item_stays_closed(items->ctx, item)) {
        judge_reopening(items->ctx, item, traits);
        return;
    }
    if (item->was_closed && !is_0x(items->ctx)) {
        judge_reopening(items->ctx, item, traits);
    }
    for (size_t i = 0; i < COUNT_OF(traits.values); i++) {
        item->traits.values[i] = item->traits.values[i] ? item->traits.values[i] : traits.values[i];
    }
    struct owner *owner = item->message ? tag : call_start(items->calls, item, event, tag);
    judge_owner(items->ctx, item, CHECK_OWNER_MISMATCH_OTHER, tag);
    open_item(items, item, owner);
    if (item->entry.space == SPACE_TEXT || item->entry.space == SPACE_REASONING) {
        message_use(items->ctx, item->message,
                    item->entry.space == SPACE_TEXT ? MESSAGE_TEXT : MESSAGE_REASONING, 0);
    }
}

static void report_not_open(struct context *ctx, const struct item *item, enum check check,
                            int64_t related) {
    const struct item_kind *kind = kind_of(item);
    struct site site = related_to(related, here(kind->id_pointer));
    /* The client did open it again. */
    site.client_ignores = item->run.reopened && item_stays_closed(ctx, item);
    if (item->run.chunked) {
        report(ctx, check, site,
               "%s %s was sent as chunks, and the two forms cannot be mixed; use only chunks, or "
               "only %s to %s",
               kind->noun, show(item->entry.key).text, kind->start_type, kind->end_type);
    } else if (item->closed_at.index != NO_EVENT) {
        report(ctx, check, site, "%s for %s %s, which is already closed; send %s once, and last",
               ctx->place.type, kind->noun, show(item->entry.key).text, kind->end_type);
    } else {
        report(ctx, check, site, "%s for %s %s, which is not open; send %s with that id first",
               ctx->place.type, kind->noun, show(item->entry.key).text, kind->start_type);
    }
}

void item_continue(struct items *items, struct item *item, const struct event *event,
                   struct owner *tag) {
    struct jvalue delta = event_field(event, FIELD_DELTA);
    if (!item->run.open) {
        if (!item->run.spare_ends && !item->run.silent) {
            report_not_open(items->ctx, item, kind_of(item)->content_not_open,
                            item->entry.space == SPACE_TEXT ? item->closed_at.index : NO_EVENT);
            if (!is_0x(items->ctx)) {
                item_open_silently(items, item, tag);
            }
        }
        return;
    }
    judge_tag(items->ctx, item, tag);
    if (event->type == EVENT_TEXT_MESSAGE_CONTENT && delta.kind == J_STRING &&
        !jvalue_is_nonempty_string(delta) && !item->run.silent &&
        first_in_run(items->ctx, RULE_AGUI105, event->type, NO_SLICE)) {
        report(items->ctx, CHECK_TEXT_DELTA_EMPTY, related_to(item->opened_at, here("/delta")),
               "text message %s gets an empty delta, which clients before 1.0 refuse; leave it out",
               show(item->entry.key).text);
    }
    if (item->entry.space == SPACE_CALL || item->history.size) {
        bool is_due = event_schemas[event->type].required & FIELD_BIT(FIELD_DELTA);
        if (delta.kind != J_STRING && (is_due || jvalue_exists(delta)) && !is_0x(items->ctx)) {
            item->run.text = TEXT_LOST;
        }
        content_append(items->content, item, delta);
    }
}

void item_end(struct items *items, struct item *item, struct owner *tag) {
    bool was_open = item->run.open;
    if (!was_open && item->run.spare_ends) {
        item->run.spare_ends--;
        return;
    }
    if (was_open) {
        judge_tag(items->ctx, item, tag);
        TAILQ_REMOVE(&items->open[item->entry.space], item, open_link);
    } else if (!item->run.silent) {
        report_not_open(items->ctx, item, kind_of(item)->end_not_open, NO_EVENT);
        if (is_0x(items->ctx)) {
            return;
        }
        if (!item->was_closed) {
            excuse(item);
        }
    }
    item->run.open = false;
    item->was_closed = true;
    item->closed_at = items->ctx->place;
    if (was_open) {
        content_judge_closed(items->content, item);
    }
}

void judge_open_items(struct items *items, enum id_space kind) {
    const struct item_kind *words = &item_kinds[kind];
    for (struct item *item = TAILQ_FIRST(&items->open[kind]); item;
         item = TAILQ_NEXT(item, open_link)) {
        item->run.excused = true;
        item->run.text = TEXT_LOST;
        if (!item->run.silent) {
            report(items->ctx, words->left_open,
                   about(item->tool_name, left_open_since(items->ctx, item->opened_at)),
                   "the run finishes with %s %s still open; send %s first", words->noun,
                   show(item->entry.key).text, words->end_type);
        }
    }
}

void items_reset(struct items *items) {
    for (struct item *item = TAILQ_FIRST(&items->open[SPACE_TEXT]); item;
         item = TAILQ_NEXT(item, open_link)) {
        content_discard(items->content, item);
    }
    for (struct item *call = STAILQ_FIRST(&items->calls->in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        content_discard(items->content, call);
    }
    for (size_t kind = 0; kind < ITEM_KINDS; kind++) {
        TAILQ_INIT(&items->open[kind]);
    }
}
