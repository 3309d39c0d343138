#include "core/redact/described.h"

#include "core/a2ui/carriers.h"
#include "core/a2ui/catalogs.h"
#include "core/base/iso8601.h"
#include "core/redact/values.h"
#include "core/redact/words.h"
#include "core/schema/check.h"

/* The members of an object that tell what its others hold. */
enum { TYPE, ROLE, NAME, ACTIVITY, PATH, DESCRIPTION, TELLING };
static const char *const telling_names[TELLING] = {"type",         "role", "name",
                                                   "activityType", "path", "description"};

/* What an object hands down to those inside it. */
struct scope {
    struct pieces *pieces;
    bool is_result;
    bool is_a2ui;
};

struct holder {
    struct scope scope;
    const struct schema *schema; /* NULL, or a union, if it is of no kind that we know */
    struct jvalue found[TELLING];
    enum place_kind patched; /* where the value of a patch's operation goes */
    struct slice patched_key;
};

static void walk(struct scope scope, const struct schema *schema, struct jvalue value);

#define IS_AMONG(text, ...)                                                                        \
    (slice_find(text, (const char *const[]){__VA_ARGS__},                                          \
                COUNT_OF(((const char *const[]){__VA_ARGS__}))) <                                  \
     COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* Also if it is misspelt, or belongs to another type of event. */
static bool names_protocol_id(struct slice key) {
    static const char *const ids[] = {"threadId",        "runId",      "parentRunId",  "messageId",
                                      "parentMessageId", "toolCallId", "subagentRunId"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (names_match_loosely(key, ids[i])) {
            return true;
        }
    }
    return false;
}

static const struct schema *schema_of_member(const struct schema *schema, struct slice key) {
    for (size_t i = 0; schema && i < schema->count; i++) {
        const struct schema *found =
            schema->kind == SCHEMA_UNION             ? schema_of_member(schema->options[i], key)
            : slice_is(key, schema->members[i].name) ? schema->members[i].schema
                                                     : NULL;
        if (found) {
            return found;
        }
    }
    return NULL;
}

/* PLACE_WORDS for a member that needs more than a place. */
static enum place_kind place_of(const struct holder *holder, struct slice name,
                                const struct schema *schema) {
    if (slice_is(name, "id") || slice_ends_with(name, SLICE("Id")) ||
        slice_ends_with(name, SLICE("Ids")) ||
        IS_AMONG(name, "toolCallName", "stepName", "activityType")) {
        return PLACE_ID;
    }
    /* The name beside a role may be a person's. */
    if (slice_is(name, "name")) {
        return schema_of_member(holder->schema, SLICE("role")) ? PLACE_WORDS : PLACE_ID;
    }
    if (schema->kind == SCHEMA_ENUM ||
        IS_AMONG(name, "type", "protocolVersion", "mimeType", "provider", "model")) {
        return PLACE_LABEL;
    }
    if (slice_is(name, "value") && schema->kind == SCHEMA_ANY) {
        return jvalue_is(holder->found[NAME], "PredictState") ? PLACE_PREDICTION : holder->patched;
    }
    return schema->kind == SCHEMA_POINTER                       ? PLACE_POINTER
           : IS_AMONG(name, "parameters", "responseSchema")     ? PLACE_SCHEMA
           : slice_is(name, "metadata")                         ? PLACE_METADATA
           : slice_is(name, "forwardedProps")                   ? PLACE_FORWARDED_PROPS
           : slice_is(name, "event")                            ? PLACE_RAW_EVENT
           : slice_is(name, "content") && holder->scope.is_a2ui ? PLACE_ACTIVITY
                                                                : PLACE_WORDS;
}

static bool declares_catalog(struct jvalue description) {
    return slice_starts_with(JVALUE_PREFIX(description), SLICE(SCHEMA_DESCRIPTION));
}

static void redact_string(const struct holder *holder, struct slice name, struct jvalue string) {
    struct pieces *pieces = holder->scope.pieces;
    struct redactor *r = pieces->redactor;
    struct slice text = JVALUE_PREFIX(string);
    if (IS_AMONG(name, "content", "text") && holder->scope.is_result) {
        value_redact_string(r, PLACE_RESULT, string);
    } else if (IS_AMONG(name, "content", "text")) {
        pieces_take_whole(pieces, WHOLE_TEXT, NO_JVALUE, string);
    } else if (slice_is(name, "arguments")) {
        pieces_take_whole(pieces, WHOLE_ARGUMENTS, holder->found[NAME], string);
    } else if (slice_is(name, "value") && declares_catalog(holder->found[DESCRIPTION])) {
        value_redact_string(r, PLACE_CATALOG, string);
    } else if (!(IS_AMONG(name, "expiresAt", "timestamp") && iso8601_unix_ms(text)) &&
               !(slice_is(name, "reason") &&
                 IS_AMONG(text, "tool_call", "input_required", "confirmation"))) {
        words_veil(r, string);
    }
    if (slice_is(name, "description") &&
        slice_starts_with(jvalue_inside(string), SLICE(SCHEMA_DESCRIPTION))) {
        words_restore(r, slice_up_to(jvalue_inside(string), strlen(SCHEMA_DESCRIPTION)));
    }
}

/* Frameworks copy each token of an answer into these. If equal tokens stayed equal, the answer
 * would be in a cipher that counting could break. */
static bool is_never_compared(const struct holder *holder, struct slice name) {
    return IS_AMONG(name, "rawEvent", "event", "metadata") ||
           (slice_is(name, "value") &&
            jvalue_is(holder->found[TYPE], event_type_name(EVENT_CUSTOM)));
}

static void redact_member(const struct holder *holder, struct slice name, struct jvalue value) {
    struct redactor *r = holder->scope.pieces->redactor;
    const struct schema *schema = schema_of_member(holder->schema, name);
    if (!schema && slice_is(name, "timestamp") && value.kind == J_NUMBER && r->is_ag_ui) {
        return;
    }
    enum place_kind place = schema                    ? place_of(holder, name, schema)
                            : names_protocol_id(name) ? PLACE_ID
                                                      : PLACE_WORDS;
    if (!schema || is_never_compared(holder, name)) {
        value_blot(r, place, value);
    } else if (place != PLACE_WORDS) {
        value_redact(r, place, holder->patched_key, value);
    } else if (value.kind == J_STRING) {
        redact_string(holder, name, value);
    } else {
        walk(holder->scope, schema, value);
    }
}

static void walk_object(struct scope scope, const struct schema *schema, struct jvalue object,
                        const char *except) {
    if (schema && schema->kind == SCHEMA_UNION) {
        struct jvalue tag = jvalue_get(object, schema->tag);
        size_t option = slice_find(JVALUE_PREFIX(tag), schema->values, schema->count);
        schema = option < schema->count ? schema->options[option] : schema;
    }
    struct holder holder = {scope, schema, .patched = PLACE_WORDS};
    jvalue_pick(object, TELLING, telling_names, holder.found);
    holder.scope.is_result |= jvalue_is(holder.found[ROLE], "tool") ||
                              names_match_loosely(JVALUE_PREFIX(holder.found[TYPE]),
                                                  event_type_name(EVENT_TOOL_CALL_RESULT));
    holder.scope.is_a2ui |= jvalue_is(holder.found[ACTIVITY], ACTIVITY_TYPE);
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice path = scope.is_a2ui ? jvalue_text(holder.found[PATH], &storage) : NO_SLICE;
    if (path.data) {
        holder.patched = place_at_pointer(PLACE_ACTIVITY, path, &holder.patched_key);
    }
    for (struct jwalk member = jwalk_members(object); jwalk_next(&member);) {
        if (member.value.start != except) {
            redact_member(&holder, JVALUE_PREFIX(member.key), member.value);
        }
    }
    redactor_release(scope.pieces->redactor, &storage);
}

/* No schema contains itself, so they bound the recursion. */
static void walk(struct scope scope, const struct schema *schema, struct jvalue value) {
    bool is_count = schema->kind == SCHEMA_INTEGER || schema->kind == SCHEMA_COUNT;
    if (value.kind == J_OBJECT && (schema->kind == SCHEMA_OBJECT || schema->kind == SCHEMA_UNION)) {
        walk_object(scope, schema, value, NULL);
    } else if (value.kind == J_ARRAY && schema->item) {
        for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
            walk(scope, schema->item, item.value);
        }
    } else if (value.kind != J_NUMBER || !is_count) {
        words_veil(scope.pieces->redactor, value);
    }
}

void described_redact(struct pieces *pieces, const struct schema *schema, struct jvalue object,
                      const char *except) {
    walk_object((struct scope){.pieces = pieces}, schema, object, except);
}
