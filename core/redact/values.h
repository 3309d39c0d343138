/* Veils a value by its place. */
#pragma once

#include "core/json/jvalue.h"
#include "core/redact/places.h"
#include "core/redact/redactor.h"
#include "core/redact/units.h"

/* `key` is the name of the member that holds it, or absent. */
void value_redact(struct redactor *r, enum place_kind place, struct slice key, struct jvalue value);

/* The same for a value that no rule compares with another. */
void value_blot(struct redactor *r, enum place_kind place, struct jvalue value);

/* For text that is meant to be JSON. If it is not, it stays broken in the same way. */
void value_redact_arguments(struct redactor *r, enum place_kind place, struct units text);

/* For a string that may hold JSON, which is then at `place`, or else plain text. */
void value_redact_string(struct redactor *r, enum place_kind place, struct jvalue string);
