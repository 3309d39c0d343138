/* The places where a component takes a value from the data model. Templates are links. */
#pragma once

#include "core/a2ui/list.h"

/* It lives as long as its definition. */
struct binding {
    struct jvalue path;     /* a string */
    struct jvalue property; /* the name of the one that it lies in */
    bool is_shown;          /* and not only checked, or sent with an action */
    bool is_input;          /* the user fills it in, or may */
};

typedef void binding_visitor(void *context, const struct binding *binding);

void bindings_visit(const struct definition *definition, binding_visitor *visitor, void *context);

/* Whether a property holds the host's own data, in which nothing is bound or called. */
bool is_metadata(struct jvalue name);

/* The path, if the value is a binding as a whole. Absent otherwise. */
struct jvalue binding_path(struct jvalue value, enum dialect dialect);
