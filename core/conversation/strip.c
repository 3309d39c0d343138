#include "core/conversation/strip.h"

#include "core/conversation/binary_parts.h"
#include "event_schemas.h"

struct stripper {
    struct chat *chat;
    struct jwriter json;
    bool upgrades_parts;
};

/* For a union, the option that `value` is, or NULL. Other schemas stand for themselves. */
static const struct schema *option_of(const struct schema *schema, struct jvalue value) {
    if (schema->kind != SCHEMA_UNION) {
        return schema;
    }
    size_t option =
        slice_find(JVALUE_PREFIX(jvalue_get(value, schema->tag)), schema->values, schema->count);
    return option < schema->count ? schema->options[option] : NULL;
}

static void write_value(struct stripper *stripper, const struct schema *schema,
                        struct jvalue value);

/* An object that needs a member of an unknown kind is dropped whole. */
static void write_object(struct stripper *stripper, const struct schema *schema,
                         struct jvalue object) {
    const char *names[SCHEMA_MAX_MEMBERS];
    struct jvalue found[SCHEMA_MAX_MEMBERS];
    for (size_t i = 0; i < schema->count; i++) {
        names[i] = schema->members[i].name;
    }
    jvalue_pick(object, schema->count, names, found);
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->members[i].required && !option_of(schema->members[i].schema, found[i])) {
            return;
        }
    }
    jwrite_open(&stripper->json, '{');
    for (size_t i = 0; i < schema->count; i++) {
        if (found[i].kind > J_NULL && option_of(schema->members[i].schema, found[i])) {
            jwrite_key(&stripper->json, slice_of(names[i]));
            write_value(stripper, schema->members[i].schema, found[i]);
        }
    }
    jwrite_close(&stripper->json, '}');
}

static void write_items(struct stripper *stripper, const struct schema *item, struct jvalue list) {
    struct media_index media = {.chat = stripper->chat, .parts = list};
    bool may_be_retired = stripper->upgrades_parts && item->retired_value;
    jwrite_open(&stripper->json, '[');
    for (struct jwalk walk = jwalk_items(list); jwalk_next(&walk);) {
        if (may_be_retired && jvalue_is(jvalue_get(walk.value, item->tag), item->retired_value)) {
            write_binary_as_media(&stripper->json, &media, walk.value);
        } else {
            write_value(stripper, item, walk.value);
        }
    }
    jwrite_close(&stripper->json, ']');
    media_index_fini(&media);
}

/* Schemas do not refer to themselves, so their depth bounds the recursion. */
static void write_value(struct stripper *stripper, const struct schema *schema,
                        struct jvalue value) {
    schema = option_of(schema, value);
    if (!schema) {
        return;
    }
    if (schema->kind == SCHEMA_OBJECT && value.kind == J_OBJECT) {
        write_object(stripper, schema, value);
    } else if (schema->item && value.kind == J_ARRAY) {
        write_items(stripper, schema->item, value);
    } else {
        jwrite_source(&stripper->json, value);
    }
}

static const struct schema *schema_of(enum event_type type, enum field field) {
    const struct schema_member *member = event_schemas[type].schema->members;
    while (member->field != field) {
        member++;
    }
    return member->schema;
}

void strip_message(struct chat *chat, struct jvalue message, struct buffer *out) {
    write_value(&(struct stripper){chat, {.out = out}, true},
                schema_of(EVENT_MESSAGES_SNAPSHOT, FIELD_MESSAGES)->item, message);
}

void strip_result_content(struct chat *chat, struct jvalue content, struct buffer *out) {
    write_value(&(struct stripper){chat, {.out = out}, false},
                schema_of(EVENT_TOOL_CALL_RESULT, FIELD_CONTENT), content);
}
