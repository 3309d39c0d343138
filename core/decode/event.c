#include "core/decode/event.h"

static inline unsigned find_name(struct slice text, const uint8_t slots[], uint32_t multiplier,
                                 const struct schema_name names[]) {
    if (text.size == 0) {
        return 0;
    }
    unsigned found = slots[schema_slot(text.data, text.size, multiplier)];
    return slice_equal(text, (struct slice){names[found].text, names[found].size}) ? found : 0;
}

enum event_type event_type_named(struct slice name) {
    return find_name(name, event_type_slots, EVENT_TYPE_MULTIPLIER, event_type_names);
}

static inline void store_member(struct event *event, struct jvalue key, struct jvalue value) {
    struct jprefix storage;
    struct slice name = key.plain ? jvalue_inside(key) : jvalue_prefix(key, &storage);
    enum field field = find_name(name, field_slots, FIELD_MULTIPLIER, field_names);
    if (event->present & FIELD_BIT(field)) {
        event->of_kind[event->fields[field].kind] &= ~FIELD_BIT(field);
    }
    event->present |= FIELD_BIT(field);
    event->of_kind[value.kind] |= FIELD_BIT(field);
    event->fields[field] = value;
}

/* Returns false for anything but an object with members, which scan_json() then explains. */
static bool read_members(struct event *event, struct slice text, size_t max_depth) {
    struct scanner scanner = scanner_of(text, max_depth - 1);
    const char *start = skip_blanks(scanner.start, scanner.end);
    if (start == scanner.end || *start != '{') {
        return false;
    }
    const char *at = start;
    do {
        struct jvalue key;
        struct jvalue value;
        at = scan_key(&scanner, skip_blanks(at + 1, scanner.end), &key);
        at = at ? scan_value(&scanner, at, &value) : NULL;
        if (!at) {
            return false;
        }
        store_member(event, key, value);
        at = skip_blanks(at, scanner.end);
    } while (at < scanner.end && *at == ',');
    if (at == scanner.end || *at != '}' || skip_blanks(at + 1, scanner.end) != scanner.end) {
        return false;
    }
    event->scan =
        (struct scan_result){.value = {start, (uint32_t)(at + 1 - start), J_OBJECT, false},
                             .invalid_utf8 = scanner.result.invalid_utf8};
    return true;
}

void event_read(struct event *event, struct slice text, size_t max_depth) {
    event->present = 0;
    memset(event->of_kind, 0, sizeof event->of_kind);
    if (!read_members(event, text, max_depth)) {
        event->scan = scan_json(text, max_depth);
    }
    struct jprefix storage;
    struct jvalue type = event_string(event, FIELD_TYPE);
    event->type =
        event_type_named(type.plain ? jvalue_inside(type) : jvalue_prefix(type, &storage));
}
