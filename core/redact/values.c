#include "core/redact/values.h"

#include "core/a2ui/official.h"
#include "core/decode/event.h"
#include "core/redact/clues.h"
#include "core/redact/veil.h"
#include "core/redact/words.h"

enum {
    /* Each level scans its text again. All that lies deeper counts as words. */
    MOST_LEVELS = 24,
    /* A version or an id may be sent as a number. */
    MOST_NAMING_DIGITS = 4,
};

/* Whether an official A2UI catalog lists the text for a property of that name. */
static bool is_official_option(struct slice key, struct slice text) {
    const struct official_option *option = official_options;
    while (option->property && !(slice_is(key, option->property) && slice_is(text, option->text))) {
        option++;
    }
    return option->property != NULL;
}

/* With `adds`, it becomes one. */
static bool is_component_id(struct redactor *r, struct jvalue string, bool adds) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct entry probe = table_probe(r->trie.hash_key, 0, jvalue_text(string, &storage));
    bool is_known = table_find(&r->component_ids, &probe);
    if (adds && !is_known) {
        r->has_failed |= !table_add(&r->component_ids, &probe, sizeof probe);
    }
    redactor_release(r, &storage);
    return is_known || adds;
}

static bool string_stays(struct redactor *r, enum place_kind place, struct slice key,
                         struct jvalue string) {
    static const char *const json_types[] = {"null",   "boolean", "integer", "number",
                                             "string", "array",   "object"};
    struct slice text = JVALUE_PREFIX(string);
    switch (place) {
    case PLACE_ID:
        return true;
    case PLACE_LABEL:
    case PLACE_COMPONENT_TYPE:
        return is_label(string);
    case PLACE_POINTER:
        return slice_starts_with(text, SLICE("/")) || is_label(string);
    case PLACE_EVENT_TYPE:
        return event_type_named(text) != EVENT_UNKNOWN;
    case PLACE_JSON_TYPE:
        return slice_find(text, json_types, COUNT_OF(json_types)) < COUNT_OF(json_types);
    case PLACE_COMPONENT_ID:
        return is_component_id(r, string, true);
    case PLACE_LINK:
        return is_component_id(r, string, is_label(string));
    case PLACE_PROPERTY:
        return r->is_writing &&
               (is_component_id(r, string, false) || is_official_option(key, text));
    default:
        return false;
    }
}

static bool has_one_member(struct jvalue object) {
    struct jwalk walk = jwalk_members(object);
    return jwalk_next(&walk) && !jwalk_next(&walk);
}

static void walk_value(struct redactor *r, enum place_kind place, struct slice key,
                       struct jvalue value, size_t level) {
    bool is_container = value.kind == J_ARRAY || value.kind == J_OBJECT;
    if (!is_container || place == PLACE_WORDS || level == MOST_LEVELS) {
        bool stays = value.kind == J_STRING ? string_stays(r, place, key, value)
                                            : value.size <= MOST_NAMING_DIGITS && !is_container &&
                                                  (place == PLACE_ID || place == PLACE_LABEL);
        if (!stays) {
            words_veil(r, value);
        }
        return;
    }
    for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
        walk_value(r, place, NO_SLICE, item.value, level + 1);
    }
    place = place == PLACE_PROPERTY && has_one_member(value) ? PLACE_BINDING : place;
    for (struct jwalk member = jwalk_members(value); jwalk_next(&member);) {
        struct slice name = JVALUE_PREFIX(member.key);
        walk_value(r, place_of_member(place, name), name, member.value, level + 1);
    }
}

void value_redact(struct redactor *r, enum place_kind place, struct slice key,
                  struct jvalue value) {
    walk_value(r, place, key, value, 0);
}

void value_blot(struct redactor *r, enum place_kind place, struct jvalue value) {
    r->is_blotting = true;
    value_redact(r, place, NO_SLICE, value);
    r->is_blotting = false;
}

/* ---- JSON inside a string ------------------------------------------------------------------- */

/* A text of units, as a sheet of its own. */
struct inner {
    struct sheet outer;
    struct buffer from;
    struct buffer to;
    struct scan_result scan;
};

/* Call inner_close() whatever the result. */
static bool inner_open(struct inner *inner, struct redactor *r, struct units text) {
    *inner =
        (struct inner){r->sheet, buffer_with_limit(UINT32_MAX), buffer_with_limit(SIZE_MAX), {0}};
    if (!units_append_utf8(&inner->from, text) ||
        !buffer_append(&inner->to, buffer_slice(&inner->from)) || !text.count) {
        return false;
    }
    r->sheet = (struct sheet){inner->from.data, inner->to.data};
    inner->scan = scan_json(buffer_slice(&inner->from), SCAN_MAX_DEPTH);
    return true;
}

/* Takes what was written back into `text`, unless that is empty. */
static void inner_close(struct inner *inner, struct redactor *r, struct units text) {
    r->scratch.size = 0;
    if (r->is_writing && text.count &&
        units_read(&r->scratch, buffer_slice(&inner->to), SPELT_PLAINLY)) {
        struct units written = units_in(&r->scratch);
        r->has_failed |= written.count != text.count;
        if (written.count == text.count) {
            memcpy(text.data, written.data, r->scratch.size);
        }
    }
    r->sheet = inner->outer;
    redactor_release(r, &inner->from);
    redactor_release(r, &inner->to);
}

void value_redact_arguments(struct redactor *r, enum place_kind place, struct units text) {
    struct inner inner;
    bool is_open = inner_open(&inner, r, text);
    if (is_open && inner.scan.status == SCAN_OK) {
        value_redact(r, place, NO_SLICE, inner.scan.value);
    } else if (is_open) {
        words_veil_broken(r, buffer_slice(&inner.from), inner.scan.error_offset);
    }
    inner_close(&inner, r, text);
}

/* A result may have been serialised twice. */
static void redact_string(struct redactor *r, enum place_kind place, struct jvalue string,
                          bool may_nest) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    units_read(&storage, jvalue_inside(string), SPELT_AS_JSON);
    struct units text = units_in(&storage);
    struct inner inner;
    bool is_plain = false;
    bool is_address = false;
    if (inner_open(&inner, r, text)) {
        struct jvalue value = inner.scan.value;
        is_address = place == PLACE_RESULT && clue_is_address(buffer_slice(&inner.from));
        if (value.kind == J_STRING && may_nest) {
            redact_string(r, place, value, false);
            is_address = false;
        } else if (!is_address && (value.kind == J_OBJECT || value.kind == J_ARRAY)) {
            value_redact(r, place, NO_SLICE, value);
        } else {
            is_plain = true;
        }
    }
    if (is_plain && !is_address && r->is_writing) {
        veil_text(&r->trie, ROOT_OF_TEXTS, text);
    }
    inner_close(&inner, r, is_plain ? (struct units){0} : text);
    if (is_address) {
        clue_blot_address(text);
    }
    if (r->is_writing && storage.status == BUFFER_OK) {
        units_write(text.data, jvalue_inside(string), SPELT_AS_JSON, copy_of(r, string.start + 1));
    }
    redactor_release(r, &storage);
}

void value_redact_string(struct redactor *r, enum place_kind place, struct jvalue string) {
    redact_string(r, place, string, true);
}
