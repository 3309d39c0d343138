/* Walks a value beside its schema and lists what does not fit. It knows nothing of rules. */
#pragma once

#include "core/decode/event.h"
#include "core/json/pointer.h"

enum misfit_kind {
    MISFIT_MISSING,
    MISFIT_WRONG_VALUE,
    MISFIT_OPTIONAL_NULL,
    MISFIT_UNKNOWN_PROPERTY,
    MISFIT_UNKNOWN_OPTION, /* of a union; the pointer names its tag */
    MISFIT_RETIRED_OPTION,
};

enum { MISFIT_LEVELS = 2 };

struct misfit {
    enum misfit_kind kind;
    const struct pointer *pointer;
    const struct schema *schema; /* what should be there; NULL for an unknown property */
    struct jvalue value;
    bool null_forgiven;
    struct jvalue misspelling; /* MISSING: a key that differs only in case or underscores */
    const char *meant;         /* UNKNOWN_PROPERTY: the member it is such a misspelling of */
    struct jvalue list_items[MISFIT_LEVELS]; /* that it lies in, from the outermost; or absent */
};

/* The misfit dies on return. */
typedef void misfit_sink(void *context, const struct misfit *misfit);

/* Pointers start with `prefix`. */
void schema_check(const struct schema *schema, struct jvalue value, const char *prefix,
                  misfit_sink *sink, void *context);

/* Checks an event of a known type, leaving out the fields in the mask `except`. */
void schema_check_event(const struct event *event, uint64_t except, misfit_sink *sink,
                        void *context);

enum { SURELY_SAFE_DIGITS = 15 };

/* True only if schema_check_event() would find nothing. It settles most events from masks. */
static inline bool schema_plainly_fits(const struct event *event) {
    const struct event_schema *masks = &event_schemas[event->type];
    struct jvalue timestamp = event_field_if(event, FIELD_TIMESTAMP, J_NUMBER);
    uint64_t fitting = (masks->any_string & event->of_kind[J_STRING]) |
                       (masks->any_object & event->of_kind[J_OBJECT]) |
                       (masks->any_value & ~event->of_kind[J_NULL]);
    if (timestamp.plain && timestamp.size <= SURELY_SAFE_DIGITS) {
        fitting |= FIELD_BIT(FIELD_TIMESTAMP);
    }
    return !(event->present & ~fitting) && !(masks->required & ~event->present);
}

/* Whether two names are equal once case, '_', '-' and spaces are ignored. */
bool names_match_loosely(struct slice name, const char *known);

/* A sentence for a misfit, with no text from the value but enum tags and keys. */
struct misfit_text {
    char text[2 * sizeof(struct shown) + 256];
};
struct misfit_text misfit_explain(const struct misfit *misfit);
