/* An event's top-level members, found in one pass over its text. It borrows that text. */
#pragma once

#include "core/json/scan.h"
#include "event_schemas.h"

#define FIELD_BIT(field) ((uint64_t)1 << (field))

struct event {
    struct scan_result scan; /* of the whole payload, which need not be an object */
    enum event_type type;    /* only if it is spelt exactly */
    uint64_t present;        /* a bit per field; FIELD_UNKNOWN stands for all other members */
    uint64_t of_kind[J_KIND_COUNT];
    struct jvalue fields[FIELD_COUNT]; /* not initialised unless present */
};

/* If the scan fails, the members before the failure are still filled in. */
void event_read(struct event *event, struct slice text, size_t max_depth);

enum event_type event_type_named(struct slice name);

static inline const char *event_type_name(enum event_type type) {
    return event_type_names[type].text;
}

static inline bool event_is_object(const struct event *event) {
    return event->scan.value.kind == J_OBJECT;
}

static inline struct jvalue event_field(const struct event *event, enum field field) {
    return event->present & FIELD_BIT(field) ? event->fields[field] : NO_JVALUE;
}

/* A field of the wrong kind reads as absent. */
static inline struct jvalue event_field_if(const struct event *event, enum field field,
                                           enum jkind kind) {
    return event->of_kind[kind] & FIELD_BIT(field) ? event->fields[field] : NO_JVALUE;
}

static inline struct jvalue event_string(const struct event *event, enum field field) {
    return event_field_if(event, field, J_STRING);
}
