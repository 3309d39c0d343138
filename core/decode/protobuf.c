/* Where the JSON form of an event departs from its protobuf form. */
#include "core/decode/protobuf.h"

#include "core/decode/protobuf_check.h"
#include "core/decode/protobuf_merge.h"
#include "core/decode/protobuf_tree.h"
#include "core/json/writer.h"

#include <stdio.h>

struct writer {
    const struct pb_tree *tree;
    struct jwriter json;
    const char *fault;
    struct buffer *origins; /* or NULL */
};

/* A list of field names, ended by NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The protobuf fields that can carry the JSON field `content`. */
enum carrier { TEXT = 1, PARTS = 2, ACTIVITY = 4 };

static const struct {
    const char *name;
    unsigned carriers;
} ROLES[] = {
    {"developer", TEXT},    {"system", TEXT},       {"assistant", TEXT},    {"reasoning", TEXT},
    {"user", TEXT | PARTS}, {"tool", TEXT | PARTS}, {"activity", ACTIVITY},
};

static void write_node(struct writer *writer, const struct pb_node *node);

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

static struct slice text_of(struct writer *writer, const struct pb_node *message,
                            const char *name) {
    const struct pb_node *node = pb_find(writer->tree, message, name);
    return node ? node->text : SLICE("");
}

static int64_t integer_of(struct writer *writer, const struct pb_node *message, const char *name) {
    const struct pb_node *node = pb_find(writer->tree, message, name);
    return node ? node->integer : 0;
}

/* For the token that is written next. */
static void note_origin(struct writer *writer, struct slice source) {
    if (writer->origins && source.size) {
        struct protobuf_origin origin = {writer->json.out->size, source};
        buffer_append(writer->origins, BYTES_OF(origin));
    }
}

static void write_text_member(struct writer *writer, const char *key, struct slice text) {
    jwrite_key(&writer->json, slice_of(key));
    jwrite_string(&writer->json, text);
}

/* A google.protobuf.Value with no kind is `undefined` to the client. */
static bool is_defined(struct writer *writer, const struct pb_node *node) {
    return node && (node->field->message != PB_VALUE || pb_first(writer->tree, node));
}

/* The client drops a content part, or the source of one, of a kind that it does not know. */
static bool is_dropped(struct writer *writer, const struct pb_node *item) {
    if (item->field->message != PB_INPUT_CONTENT) {
        return false;
    }
    const struct pb_node *part = pb_first(writer->tree, item);
    const struct pb_node *source = pb_find(writer->tree, part, "source");
    return !part || (source && !pb_first(writer->tree, source));
}

/* An absent list is written empty. */
static void write_list(struct writer *writer, const struct pb_node *list) {
    jwrite_open(&writer->json, '[');
    for (const struct pb_node *item = pb_first(writer->tree, list); item;
         item = pb_next(writer->tree, item)) {
        if (!is_dropped(writer, item)) {
            write_node(writer, item);
        }
    }
    jwrite_close(&writer->json, ']');
}

static void write_list_member(struct writer *writer, const char *key, const struct pb_node *list) {
    jwrite_key(&writer->json, slice_of(key));
    write_list(writer, list);
}

static void write_member(struct writer *writer, struct slice key, const struct pb_node *node) {
    if (is_defined(writer, node)) {
        jwrite_key(&writer->json, key);
        write_node(writer, node);
    }
}

static void write_fields(struct writer *writer, const struct pb_node *message,
                         const char *const *except) {
    const struct pb_message *schema = &PB_MESSAGES[message->field->message];
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct pb_field *field = &schema->fields[i];
        if (is_among(field->name, except)) {
            continue;
        }
        const struct pb_node *node = pb_find(writer->tree, message, field->name);
        if (field->label == PB_REPEATED) {
            if (node || !is_among(field->name, NAMES("usage", "toolCalls"))) {
                write_list_member(writer, field->name, node);
            }
        } else if (node) {
            write_member(writer, slice_of(field->name), node);
        } else if (field->label == PB_IMPLICIT) {
            write_text_member(writer, field->name, SLICE(""));
        }
    }
}

/* `allowed` is a set of carriers, or 0 for an unknown role, which may use any one. */
static void write_content(struct writer *writer, const struct pb_node *message, unsigned allowed) {
    const struct pb_node *text = pb_find(writer->tree, message, "content");
    const struct pb_node *parts = pb_find(writer->tree, message, "contentParts");
    const struct pb_node *activity = pb_find(writer->tree, message, "activityContent");
    unsigned used = (text ? TEXT : 0) | (parts ? PARTS : 0) | (activity ? ACTIVITY : 0);
    if (used & (used - 1)) {
        writer->fault = "a message has its content in more than one form";
    } else if (allowed && (used & ~allowed)) {
        writer->fault = "a message has a form of content that its role does not take";
    } else if (parts || (!text && (allowed & PARTS))) {
        write_list_member(writer, "content", parts);
    } else {
        write_member(writer, SLICE("content"), text ? text : activity);
    }
}

static void write_chat_message(struct writer *writer, const struct pb_node *message) {
    struct slice role = text_of(writer, message, "role");
    unsigned allowed = 0;
    for (size_t i = 0; i < COUNT_OF(ROLES); i++) {
        if (slice_is(role, ROLES[i].name)) {
            allowed = ROLES[i].carriers;
        }
    }
    write_fields(writer, message, NAMES("content", "contentParts", "activityContent"));
    write_content(writer, message, allowed);
}

/* An operation with no name goes on as its number, spelled as a string. */
static void write_patch_operation(struct writer *writer, const struct pb_node *operation) {
    int op = (int)integer_of(writer, operation, "op");
    char number[sizeof "-2147483648"];
    snprintf(number, sizeof number, "%d", op);
    write_text_member(writer, "op",
                      slice_of(op >= 0 && op < PB_PATCH_OP_COUNT ? PB_PATCH_OPS[op] : number));
    write_fields(writer, operation, NAMES("op"));
}

/* Assigning to "__proto__" makes no member in JavaScript, so the client never sees one. */
static void write_struct_entries(struct writer *writer, const struct pb_node *entries) {
    for (const struct pb_node *entry = pb_first(writer->tree, entries); entry;
         entry = pb_next(writer->tree, entry)) {
        struct slice key = text_of(writer, entry, "key");
        const struct pb_node *value = pb_find(writer->tree, entry, "value");
        if (!slice_is(key, "__proto__") && is_defined(writer, value)) {
            note_origin(writer, key);
            write_member(writer, key, value);
        }
    }
}

static void write_object(struct writer *writer, const struct pb_node *message) {
    enum pb_message_id id = message->field->message;
    const struct pb_node *first = pb_first(writer->tree, message);
    jwrite_open(&writer->json, '{');
    if (id == PB_STRUCT) {
        write_struct_entries(writer, first);
    } else if (id == PB_CHAT_MESSAGE) {
        write_chat_message(writer, message);
    } else if (id == PB_JSON_PATCH_OPERATION) {
        write_patch_operation(writer, message);
    } else if (PB_MESSAGES[id].is_oneof && first) {
        write_text_member(writer, "type", slice_of(first->field->name));
        write_fields(writer, first, NAMES(NULL));
    } else {
        write_fields(writer, message, NAMES(NULL));
    }
    jwrite_close(&writer->json, '}');
}

static void write_node(struct writer *writer, const struct pb_node *node) {
    if (node && node->field->message == PB_VALUE) {
        node = pb_first(writer->tree, node);
    }
    if (!node || node->field->kind == PB_ENUM) { /* the only enum left is NullValue */
        jwrite_literal(&writer->json, "null");
    } else if (node->field->kind == PB_STRING) {
        note_origin(writer, node->text);
        jwrite_string(&writer->json, node->text);
    } else if (node->field->kind == PB_BOOL) {
        jwrite_literal(&writer->json, node->integer ? "true" : "false");
    } else if (node->field->kind == PB_INT64) {
        jwrite_integer(&writer->json, node->integer);
    } else if (node->field->kind == PB_DOUBLE) {
        note_origin(writer, (struct slice){node->real_source, sizeof node->real});
        jwrite_real(&writer->json, node->real);
    } else if (node->field->message == PB_LIST_VALUE) {
        write_list(writer, pb_first(writer->tree, node));
    } else {
        write_object(writer, node);
    }
}

/* On the wire an outcome is a string beside its lists. With no outcome the lists stay outside. */
static void write_finish(struct writer *writer, const struct pb_node *event) {
    const char *const *lists = NAMES("pendingToolCallIds", "interrupts", "interruptIds");
    write_fields(writer, event, NAMES("baseEvent", "outcome", lists[0], lists[1], lists[2]));
    struct slice outcome = text_of(writer, event, "outcome");
    bool interrupted =
        event->field->message == PB_RUN_FINISHED_EVENT && slice_is(outcome, "interrupt");
    if (outcome.size) {
        jwrite_key(&writer->json, SLICE("outcome"));
        jwrite_open(&writer->json, '{');
        jwrite_key(&writer->json, SLICE("type"));
        note_origin(writer, outcome);
        jwrite_string(&writer->json, outcome);
    }
    for (; *lists; lists++) {
        const struct pb_node *list = pb_find(writer->tree, event, *lists);
        if (list || (interrupted && strcmp(*lists, "interrupts") == 0)) {
            write_list_member(writer, *lists, list);
        }
    }
    if (outcome.size) {
        jwrite_close(&writer->json, '}');
    }
}

static void write_event(struct writer *writer, const struct pb_node *event) {
    const struct pb_node *base = pb_find(writer->tree, event, "baseEvent");
    if (!base) {
        writer->fault = "it has no BaseEvent";
        return;
    }
    const struct pb_event_type *type = &PB_EVENT_TYPES[event->field - PB_MESSAGES[PB_EVENT].fields];
    if (integer_of(writer, base, "type") != type->value) {
        writer->fault = "the type in its BaseEvent is not that of the event it holds";
        return;
    }
    enum pb_message_id id = event->field->message;
    jwrite_open(&writer->json, '{');
    write_text_member(writer, "type", slice_of(type->name));
    write_fields(writer, base, NAMES("type"));
    if (id == PB_RUN_FINISHED_EVENT || id == PB_SUBAGENT_FINISHED_EVENT) {
        write_finish(writer, event);
    } else if (id == PB_TOOL_CALL_RESULT_EVENT) {
        write_fields(writer, event, NAMES("baseEvent", "content", "contentParts"));
        write_content(writer, event, TEXT | PARTS);
    } else {
        write_fields(writer, event, NAMES("baseEvent"));
    }
    jwrite_close(&writer->json, '}');
}

static void translate(struct wire *wire, struct buffer *json, struct buffer *origins) {
    struct pb_tree tree = {.nodes.account = json->account};
    const struct pb_node *envelope = pb_tree_read(&tree, wire);
    if (envelope) {
        struct writer writer = {.tree = &tree, .json = {.out = json}, .origins = origins};
        write_event(&writer, pb_first(&tree, envelope));
        if (writer.fault) {
            wire_fail(wire, PROTOBUF_MALFORMED, writer.fault);
        } else if (json->status != BUFFER_OK) {
            wire_fail(wire, PROTOBUF_NO_ROOM, NULL);
        }
    } else if (wire->status == PROTOBUF_NO_ROOM) {
        json->status = tree.nodes.status;
    }
    buffer_fini(&tree.nodes);
}

static struct wire decode(struct slice frame, struct buffer *json, struct buffer *origins) {
    struct wire wire = {.rest = frame};
    struct buffer merged = buffer_on_account(json->account, SIZE_MAX);
    pb_check_frame(&wire);
    pb_merge_frame(&wire, &merged);
    if (wire.status == PROTOBUF_OK) {
        translate(&wire, json, merged.size ? NULL : origins);
    } else if (wire.status == PROTOBUF_NO_ROOM) {
        json->status = BUFFER_NO_MEMORY;
    }
    buffer_fini(&merged);
    return wire;
}

enum protobuf_status protobuf_event_to_json(struct slice frame, struct buffer *json,
                                            const char **cause) {
    struct wire wire = decode(frame, json, NULL);
    *cause = wire.cause;
    return wire.status;
}

enum protobuf_status protobuf_trace_event(struct slice frame, struct buffer *json,
                                          struct buffer *origins) {
    return decode(frame, json, origins).status;
}
