#include "core/rules/rules.h"

const struct item_kind item_kinds[ITEM_KINDS] = {
    [SPACE_TEXT] = {.noun = "text message",
                    .start_type = "TEXT_MESSAGE_START",
                    .end_type = "TEXT_MESSAGE_END",
                    .id_field = FIELD_MESSAGE_ID,
                    .id_pointer = "/messageId",
                    .trait_fields = {FIELD_ROLE, FIELD_NAME},
                    .trait_pointers = {"/role", "/name"},
                    .content_not_open = CHECK_TEXT_CONTENT_NOT_OPEN,
                    .end_not_open = CHECK_TEXT_END_NOT_OPEN,
                    .started_twice = CHECK_TEXT_STARTED_TWICE,
                    .left_open = CHECK_TEXT_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH},
    [SPACE_CALL] = {.noun = "tool call",
                    .start_type = "TOOL_CALL_START",
                    .end_type = "TOOL_CALL_END",
                    .id_field = FIELD_TOOL_CALL_ID,
                    .id_pointer = "/toolCallId",
                    .trait_fields = {FIELD_TOOL_CALL_NAME, FIELD_PARENT_MESSAGE_ID},
                    .trait_pointers = {"/toolCallName", "/parentMessageId"},
                    .content_not_open = CHECK_CALL_ARGS_NOT_OPEN,
                    .end_not_open = CHECK_CALL_END_NOT_OPEN,
                    .started_twice = CHECK_CALL_STARTED_TWICE,
                    .left_open = CHECK_CALL_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH},
    [SPACE_REASONING] = {.noun = "reasoning message",
                         .start_type = "REASONING_MESSAGE_START",
                         .end_type = "REASONING_MESSAGE_END",
                         .id_field = FIELD_MESSAGE_ID,
                         .id_pointer = "/messageId",
                         .content_not_open = CHECK_REASONING_CONTENT_NOT_OPEN,
                         .end_not_open = CHECK_REASONING_END_NOT_OPEN,
                         .started_twice = CHECK_REASONING_STARTED_TWICE,
                         .left_open = CHECK_REASONING_LEFT_OPEN,
                         .wrong_owner = CHECK_OWNER_MISMATCH_OTHER},
    [SPACE_SPAN] = {.noun = "reasoning span",
                    .start_type = "REASONING_START",
                    .end_type = "REASONING_END",
                    .id_field = FIELD_MESSAGE_ID,
                    .id_pointer = "/messageId",
                    .end_not_open = CHECK_REASONING_END_NOT_OPEN,
                    .started_twice = CHECK_REASONING_STARTED_TWICE,
                    .left_open = CHECK_REASONING_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH_OTHER},
};

static const struct item_kind *kind_of(const struct item *item) {
    return &item_kinds[item->entry.space];
}

static struct item *in_this_run(const agui_validator *v, struct item *item) {
    if (item && item->run.serial != v->run.serial) {
        item->run = (struct item_in_run){.serial = v->run.serial};
    }
    return item;
}

static bool set_up(agui_validator *v, struct item *item, struct jvalue id) {
    item->first_opened_at = item->opened_at = item->closed_at.index = NO_EVENT;
    item->text = scratch_buffer(v);
    item->claim = &item->call_claim;
    if (item->entry.space == SPACE_CALL) {
        return true;
    }
    struct message *message = item->message = message_get(v, id);
    if (!message) {
        return false;
    }
    bool is_text = item->entry.space == SPACE_TEXT;
    item->claim = is_text ? &message->text_claim : &message->reasoning_claim;
    if (is_text && message->in_request && message->kind == MESSAGE_TEXT) {
        item->was_closed = true;
        item->traits = message->traits;
        item->history = message->history;
    }
    return true;
}

struct item *item_get(agui_validator *v, enum id_space kind, struct jvalue id) {
    bool is_new = false;
    struct item *item = ids_get(v, kind, id, sizeof *item, &is_new);
    return is_new && !set_up(v, item, id) ? NULL : in_this_run(v, item);
}

struct item *item_find(agui_validator *v, enum id_space kind, struct jvalue id) {
    return in_this_run(v, ids_find(v, kind, id));
}

struct traits traits_of(agui_validator *v, enum id_space kind, const struct event *event) {
    struct traits traits = {0};
    for (size_t i = 0; i < COUNT_OF(traits.values) && item_kinds[kind].trait_fields[i]; i++) {
        traits.values[i] = fingerprint_of(v, event_field(event, item_kinds[kind].trait_fields[i]));
    }
    if (kind == SPACE_TEXT && !traits.values[0]) {
        traits.values[0] = fingerprint_text(v, SLICE("assistant"));
    }
    return traits;
}

static void judge_owner(agui_validator *v, struct item *item, enum check check,
                        const struct owner *tag) {
    if (tag && !item->run.owner_reported) {
        item->run.owner_reported =
            judge_claim(v, check, item->claim, tag, kind_of(item)->noun, &item->entry);
    }
}

static void judge_tag(agui_validator *v, struct item *item, const struct owner *tag) {
    if (tag && !item->run.silent) {
        judge_owner(v, item, item->lane ? CHECK_OWNER_MISMATCH_OTHER : kind_of(item)->wrong_owner,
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

static void note_message(agui_validator *v, struct item *item) {
    if (item->entry.space == SPACE_TEXT || item->entry.space == SPACE_REASONING) {
        message_use(v, item->message,
                    item->entry.space == SPACE_TEXT ? MESSAGE_TEXT : MESSAGE_REASONING, 0);
    }
}

static void open_item(agui_validator *v, struct item *item, struct owner *owner) {
    item->run.open = true;
    item->run.chunked = false;
    item->opened_at = v->place.index;
    if (item->first_opened_at == NO_EVENT && !item->was_closed) {
        item->first_opened_at = v->place.index;
    }
    TAILQ_INSERT_TAIL(&v->open.items[item->entry.space], item, open_link);
    claim_set_if_free(v, item->claim, owner);
    if (item->entry.space == SPACE_CALL) {
        call_enlist(v, item);
    }
    content_begin_part(v, item);
}

void item_open_silently(agui_validator *v, struct item *item, struct owner *tag) {
    item->run.silent = item->run.arguments_lost = true;
    excuse(item);
    if (!item->run.open) {
        open_item(v, item, tag);
    }
}

static bool judge_changed_traits(agui_validator *v, const struct item *item, struct traits traits) {
    for (size_t i = 0; i < COUNT_OF(traits.values); i++) {
        const char *pointer = kind_of(item)->trait_pointers[i];
        if (traits.values[i] && item->traits.values[i] &&
            traits.values[i] != item->traits.values[i]) {
            return report(v, CHECK_REOPENED_DIFFERENTLY,
                          related_to(item->first_opened_at, here(v, pointer)),
                          "%s %s is opened again with another %s, so two things merge into one; "
                          "use a new id",
                          kind_of(item)->noun, show(item->entry.key).text, pointer + 1);
        }
    }
    return false;
}

static void judge_reopening(agui_validator *v, const struct item *item, struct traits traits) {
    enum id_space kind = item->entry.space;
    if ((kind == SPACE_TEXT || kind == SPACE_CALL) && !judge_changed_traits(v, item, traits)) {
        report(v, kind == SPACE_TEXT ? CHECK_TEXT_REOPENED : CHECK_CALL_REOPENED,
               related_to(item->closed_at.index, here(v, kind_of(item)->id_pointer)),
               "%s %s %s, and what follows is added to it; use a new id for a new one",
               kind_of(item)->noun, show(item->entry.key).text,
               item->closed_at.index == NO_EVENT ? "is already in the request" : "had been closed");
    }
}

void item_start(agui_validator *v, struct item *item, const struct event *event,
                struct owner *tag) {
    const struct item_kind *kind = kind_of(item);
    if (item->run.silent) {
        item_open_silently(v, item, tag);
        return;
    }
    if (item->run.open) {
        report(v, kind->started_twice, related_to(item->opened_at, here(v, kind->id_pointer)),
               "%s %s is already open; send %s once, or give the second its own id", kind->noun,
               show(item->entry.key).text, kind->start_type);
        item->run.spare_ends++;
        content_begin_part(v, item);
        return;
    }
    struct traits traits = traits_of(v, item->entry.space, event);
    item->run.reopened = item->was_closed;
    if (item->was_closed) {
        judge_reopening(v, item, traits);
    }
    for (size_t i = 0; i < COUNT_OF(traits.values); i++) {
        item->traits.values[i] = item->traits.values[i] ? item->traits.values[i] : traits.values[i];
    }
    struct owner *owner = item->message ? tag : call_start(v, item, event, tag);
    judge_owner(v, item, CHECK_OWNER_MISMATCH_OTHER, tag);
    open_item(v, item, owner);
    note_message(v, item);
}

static void report_not_open(agui_validator *v, const struct item *item, enum check check,
                            int64_t related) {
    const struct item_kind *kind = kind_of(item);
    struct site site = related_to(related, here(v, kind->id_pointer));
    if (item->run.chunked) {
        report(v, check, site,
               "%s %s was sent as chunks, and the two forms cannot be mixed; use only chunks, or "
               "only %s to %s",
               kind->noun, show(item->entry.key).text, kind->start_type, kind->end_type);
    } else if (item->closed_at.index != NO_EVENT) {
        report(v, check, site, "%s for %s %s, which is already closed; send %s once, and last",
               v->place.type, kind->noun, show(item->entry.key).text, kind->end_type);
    } else {
        report(v, check, site, "%s for %s %s, which is not open; send %s with that id first",
               v->place.type, kind->noun, show(item->entry.key).text, kind->start_type);
    }
}

void item_continue(agui_validator *v, struct item *item, const struct event *event,
                   struct owner *tag) {
    struct jvalue delta = event_field(event, FIELD_DELTA);
    if (!item->run.open) {
        if (!item->run.spare_ends && !item->run.silent) {
            report_not_open(v, item, kind_of(item)->content_not_open,
                            item->entry.space == SPACE_TEXT ? item->closed_at.index : NO_EVENT);
            item_open_silently(v, item, tag);
        }
        return;
    }
    judge_tag(v, item, tag);
    if (event->type == EVENT_TEXT_MESSAGE_CONTENT && delta.kind == J_STRING &&
        !jvalue_is_nonempty_string(delta) && !item->run.silent &&
        first_in_run(v, RULE_AGUI105, event->type, NO_SLICE)) {
        report(v, CHECK_TEXT_DELTA_EMPTY, related_to(item->opened_at, here(v, "/delta")),
               "text message %s gets an empty delta, which clients before 1.0 refuse; leave it out",
               show(item->entry.key).text);
    }
    if (item->entry.space == SPACE_CALL || item->history.size) {
        bool is_due = event_schemas[event->type].required & FIELD_BIT(FIELD_DELTA);
        item->run.arguments_lost |= delta.kind != J_STRING && (is_due || jvalue_exists(delta));
        content_append(v, item, delta);
    }
}

void item_end(agui_validator *v, struct item *item, struct owner *tag) {
    bool was_open = item->run.open;
    if (!was_open && item->run.spare_ends) {
        item->run.spare_ends--;
        return;
    }
    if (was_open) {
        judge_tag(v, item, tag);
        TAILQ_REMOVE(&v->open.items[item->entry.space], item, open_link);
    } else if (!item->run.silent) {
        report_not_open(v, item, kind_of(item)->end_not_open, NO_EVENT);
        if (!item->was_closed) {
            excuse(item);
        }
    }
    item->run.open = false;
    item->was_closed = true;
    item->closed_at = v->place;
    if (was_open) {
        content_judge_closed(v, item);
    }
}

void judge_open_items(agui_validator *v, enum id_space kind) {
    const struct item_kind *about = &item_kinds[kind];
    for (struct item *item = TAILQ_FIRST(&v->open.items[kind]); item;
         item = TAILQ_NEXT(item, open_link)) {
        item->run.excused = item->run.arguments_lost = true;
        if (!item->run.silent && !(item->run.reopened && v->config->profile == PROFILE_0X &&
                                   (kind == SPACE_TEXT || kind == SPACE_CALL))) {
            report(v, about->left_open, untyped(related_to(item->opened_at, here(v, NULL))),
                   "the run finishes with %s %s still open; send %s first", about->noun,
                   show(item->entry.key).text, about->end_type);
        }
    }
}

/* The next run's serial closes them; only their memory needs giving back. */
void items_drop(agui_validator *v) {
    for (struct item *item = TAILQ_FIRST(&v->open.items[SPACE_TEXT]); item;
         item = TAILQ_NEXT(item, open_link)) {
        content_discard(v, item);
    }
    for (struct item *call = STAILQ_FIRST(&v->open.calls); call;
         call = STAILQ_NEXT(call, call_link)) {
        call->has_answer |= call->run.answered;
        content_discard(v, call);
    }
}
