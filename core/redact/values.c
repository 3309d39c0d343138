#include "core/redact/values.h"

#include "core/decode/event.h"
#include "core/redact/catalog_parts.h"
#include "core/redact/clues.h"
#include "core/redact/fitting.h"
#include "core/redact/veil.h"
#include "core/redact/words.h"

enum {
    /* Each level scans its text again. All that lies deeper counts as words. */
    MOST_LEVELS = 24,
    /* A version or an id may be sent as a number. */
    MOST_NAMING_DIGITS = 4,
};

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

static bool string_stays(struct redactor *r, enum place_kind place, struct jvalue string) {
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
        return r->is_writing && is_component_id(r, string, false);
    default:
        return false;
    }
}

/* A property of any name may be a binding, a call, or a template if its catalog says so. */
static enum place_kind place_of_property(struct jvalue object) {
    size_t count = 0;
    bool has_child = false;
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk); count++) {
        if (jvalue_is(walk.key, "@call")) {
            return PLACE_CALL;
        }
        has_child |= jvalue_is(walk.key, "componentId");
    }
    return count == 1 ? PLACE_BINDING : count == 2 && has_child ? PLACE_LINK : PLACE_PROPERTY;
}

static void veil_part(void *redactor, struct jvalue value) {
    words_veil(redactor, value);
}

static void redact_catalog(struct redactor *r, struct jvalue catalog) {
    if (r->is_writing) {
        catalog_parts_visit(catalog,
                            &(struct catalog_visitor){.on_words = veil_part, .context = r});
    } else if (redactor_demands(r)) {
        demands_add_catalog(r->demands, catalog);
    }
}

static void redact_scalar(struct redactor *r, enum place_kind place, struct slice key,
                          struct jvalue value) {
    bool stays = value.kind == J_STRING ? string_stays(r, place, value)
                                        : value.size <= MOST_NAMING_DIGITS &&
                                              (place == PLACE_ID || place == PLACE_LABEL);
    if (stays || value.kind < J_NUMBER) {
        return;
    }
    if (place == PLACE_PROPERTY || place == PLACE_SETTING) {
        fitting_veil(r, key, value);
    } else if (place == PLACE_DATA_STRING && jvalue_looks_like_container(value)) {
        value_redact_string(r, PLACE_WORDS, value);
    } else {
        words_veil(r, value);
    }
}

static void walk_value(struct redactor *r, enum place_kind place, struct slice key,
                       struct jvalue value, size_t level) {
    if (value.kind < J_ARRAY) {
        redact_scalar(r, place, key, value);
    } else if (place == PLACE_WORDS || level == MOST_LEVELS) {
        words_veil(r, value);
    } else if (place == PLACE_CATALOG) {
        redact_catalog(r, value);
    } else {
        for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
            walk_value(r, place, key, item.value, level + 1);
        }
        place = place == PLACE_PROPERTY ? place_of_property(value) : place;
        for (struct jwalk member = jwalk_members(value); jwalk_next(&member);) {
            struct slice name = JVALUE_PREFIX(member.key);
            walk_value(r, place_of_member(place, name), name, member.value, level + 1);
        }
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
