/* A stream of A2UI messages alone. All of it is one list. */
#include "core/a2ui/client.h"

/* An operation key comes first, or after the version. */
enum { TELLING_BYTES = 96 };

/* The messages of a payload that holds several, with `*array` their place. Absent otherwise. */
static struct jvalue messages_in(struct jvalue payload, const char **array) {
    *array = payload.kind == J_ARRAY ? "" : "/messages";
    if (payload.kind != J_OBJECT) {
        return jvalue_if(payload, J_ARRAY);
    }
    struct jvalue messages = jvalue_if(jvalue_get(payload, "messages"), J_ARRAY);
    return jvalue_exists(messages) && !envelope_read(payload).operation_count ? messages
                                                                              : NO_JVALUE;
}

/* For a payload that is too large or too deep to read. */
static bool starts_with_operation(struct slice text) {
    struct slice start = slice_up_to(text, TELLING_BYTES);
    for (enum operation operation = 0; operation < OP_COUNT; operation++) {
        struct pointer key = pointer_format("\"%s\"", operation_keys[operation]);
        if (memmem(start.data, start.size, key.text, key.size)) {
            return true;
        }
    }
    return false;
}

static bool looks_like_message(struct jvalue value, bool expected) {
    struct envelope envelope = envelope_read(value);
    struct jvalue type = jvalue_get(value, "type");
    if (envelope.operation_count) {
        return type.kind != J_STRING || !event_type_named(JVALUE_PREFIX(type));
    }
    if (is_client_message(value, true)) {
        return true;
    }
    /* Any service may have a version above 1.0, so that one counts only beside a surface. */
    bool has_version =
        envelope.version == VERSION_KNOWN ||
        (envelope.version == VERSION_NEWER && jvalue_exists(envelope_find_surface_id(value)));
    return expected && has_version && !jvalue_exists(type);
}

bool a2ui_begins_bare_stream(const struct event *first, struct slice text, bool expected) {
    if (first->type) {
        return false;
    }
    if (first->scan.status == SCAN_TOO_DEEP) {
        return starts_with_operation(text);
    }
    const char *array = NULL;
    struct jvalue messages = messages_in(first->scan.value, &array);
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        if (looks_like_message(walk.value, expected)) {
            return true;
        }
    }
    return looks_like_message(first->scan.value, expected);
}

static void take_payload(struct message_list *list, const struct scan_result *scan,
                         struct slice text) {
    struct origin origin = {.place = list->a2ui->ctx->place};
    const char *array = NULL;
    struct jvalue messages = messages_in(scan->value, &array);
    if (scan->status != SCAN_OK) {
        struct spot spot = spot_at(list, origin);
        fault(&spot, CHECK_ENVELOPE_BROKEN, "", text,
              "the A2UI message is not JSON from byte %zu on; send each whole, on one line or in "
              "one event",
              scan->error_offset);
    } else if (jvalue_exists(messages)) {
        origin.array = array;
        apply_messages(list, origin, messages);
    } else {
        apply_message(list, origin, scan->value);
    }
}

void a2ui_on_bare_payload(struct a2ui_rules *rules, const struct scan_result *scan,
                          struct slice text) {
    struct a2ui *a2ui = a2ui_get(rules);
    if (a2ui && !a2ui->bare) {
        a2ui->bare = list_new(a2ui, CARRIER_BARE);
    }
    if (a2ui && a2ui->bare && slice_trim(text).size) {
        take_payload(a2ui->bare, scan, text);
    }
    a2ui_free_if_stopped(rules);
}

static void take_request_item(struct a2ui_rules *rules, struct origin origin, struct jvalue item) {
    bool is_a2ui = is_client_message(item, true);
    struct a2ui *a2ui = is_a2ui ? a2ui_get(rules) : NULL;
    /* The profile 0.x has no A2UI until the response proves to be bare. */
    rules->missed_the_request |= is_a2ui && !a2ui;
    if (a2ui) {
        a2ui->answers_client_message = true;
        judge_client_request(rules, origin, item);
    }
}

void a2ui_on_bare_request(struct a2ui_rules *rules, struct jvalue body) {
    struct origin origin = {.place = {.index = NO_EVENT}};
    if (!mentions(body, SLICE("\"surfaceId\""))) {
        return;
    }
    take_request_item(rules, origin, body);
    for (struct jwalk walk = jwalk_items(messages_in(body, &origin.array)); jwalk_next(&walk);) {
        origin.index = (uint32_t)walk.index;
        take_request_item(rules, origin, walk.value);
    }
    a2ui_free_if_stopped(rules);
}
