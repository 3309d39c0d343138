/* Veils a value so that it meets and misses what the original did. */
#pragma once

#include "core/json/jvalue.h"
#include "core/redact/redactor.h"

/* For a string or a number of the sheet at hand, in the A2UI property `name`. It stays if a catalog
 * lists it. During the survey this does nothing. */
void fitting_veil(struct redactor *r, struct slice name, struct jvalue value);
