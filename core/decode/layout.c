#include "core/decode/layout.h"

static inline bool read_like_before(const struct layout *layout, struct event *event,
                                    struct slice text, size_t max_depth) {
    struct scanner scanner = scanner_of(text, max_depth - 1);
    const char *at = text.data;
    const char *expected = layout->text;
    for (size_t i = 0; i < layout->value_count; i++) {
        struct layout_value next = layout->values[i];
        if (scanner.end - at < next.lead_size || !same_bytes(at, expected, next.lead_size)) {
            return false;
        }
        at = scan_value(&scanner, at + next.lead_size, &event->fields[next.field]);
        if (!at || event->fields[next.field].kind != next.kind) {
            return false;
        }
        expected += next.lead_size;
    }
    if (scanner.end - at != layout->tail_size || !same_bytes(at, expected, layout->tail_size)) {
        return false;
    }
    event->scan = (struct scan_result){.value = {text.data, (uint32_t)text.size, J_OBJECT, false},
                                       .invalid_utf8 = scanner.result.invalid_utf8};
    event->type = layout->type;
    event->fields[FIELD_TYPE] =
        (struct jvalue){layout->text + layout->type_offset, layout->type_size, J_STRING, true};
    event->present = layout->present;
    memcpy(event->of_kind, layout->of_kind, sizeof event->of_kind);
    return true;
}

/* The field, of those in `fields`, whose value comes first. */
static enum field first_of(const struct event *event, uint64_t fields) {
    enum field first = __builtin_ctzll(fields);
    for (; fields; fields &= fields - 1) {
        enum field field = __builtin_ctzll(fields);
        first = event->fields[field].start < event->fields[first].start ? field : first;
    }
    return first;
}

static bool keep_text(struct layout *layout, size_t *used, const struct event *event,
                      struct slice text) {
    if (text.size > LAYOUT_MAX_TEXT - *used) {
        return false;
    }
    const char *type = event->fields[FIELD_TYPE].start;
    if (type >= text.data && type < text.data + text.size) {
        layout->type_offset = (uint8_t)(*used + (size_t)(type - text.data));
    }
    memcpy(layout->text + *used, text.data, text.size);
    *used += text.size;
    return true;
}

/* A repeated key's earlier values become part of the text, which is right: they change nothing. */
static void learn(struct layout *layout, const struct event *event, struct slice text) {
    uint64_t fields = event->present & ~FIELD_BIT(FIELD_TYPE);
    layout->type = EVENT_UNKNOWN;
    if (event->scan.value.size != text.size || event->scan.invalid_utf8 ||
        !event->fields[FIELD_TYPE].plain || __builtin_popcountll(fields) > LAYOUT_MAX_VALUES) {
        return;
    }
    const char *at = text.data;
    size_t used = 0;
    for (layout->value_count = 0; fields; layout->value_count++) {
        enum field field = first_of(event, fields);
        struct jvalue value = event->fields[field];
        if (!keep_text(layout, &used, event, slice_between(at, value.start))) {
            return;
        }
        layout->values[layout->value_count] =
            (struct layout_value){(uint8_t)(value.start - at), field, value.kind};
        at = value.start + value.size;
        fields &= ~FIELD_BIT(field);
    }
    struct slice tail = slice_between(at, text.data + text.size);
    if (keep_text(layout, &used, event, tail)) {
        layout->tail_size = (uint8_t)tail.size;
        layout->type = event->type;
        layout->type_size = (uint8_t)event->fields[FIELD_TYPE].size;
        layout->present = event->present;
        memcpy(layout->of_kind, event->of_kind, sizeof layout->of_kind);
    }
}

void layout_read_event(struct layout *layout, struct event *event, struct slice text,
                       size_t max_depth) {
    if (!layout->type || !read_like_before(layout, event, text, max_depth)) {
        event_read(event, text, max_depth);
        /* Only a type that repeats is worth learning, and worth forgetting the last for. */
        if (event->type && event->type == layout->last_type) {
            learn(layout, event, text);
        }
    }
    layout->last_type = event->type;
}
