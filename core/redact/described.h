/* Veils a value that a schema describes. What a member holds is known by its name. */
#pragma once

#include "core/redact/pieces.h"
#include "schema.h"

/* With no schema, only members that are plainly ids stay. `except` is the start of the value of one
 * member to leave alone, or NULL. */
void described_redact(struct pieces *pieces, const struct schema *schema, struct jvalue object,
                      const char *except);
