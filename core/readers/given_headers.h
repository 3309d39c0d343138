/* The values of --header. */
#pragma once

#include "core/http/fields.h"
#include "core/settings/settings.h"

/* Returns an exit status, and has said why if it is not 0. */
int given_headers_check(const struct core_settings *settings);

/* The value of the one with this name, or an absent one. */
struct slice given_header(const struct text_list *headers, const char *name);

/* Adds them to the empty `fields`, and the Content-Type and Accept of a run where they have none.
 */
void given_headers_add(struct fields *fields, const struct text_list *headers, const char *accept);

void add_default_header(struct fields *fields, const char *name, const char *value);
