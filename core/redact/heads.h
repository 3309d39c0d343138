/* What a capture holds beside its bodies. A failure shows in the status of `out`. */
#pragma once

#include "core/base/field_list.h"

/* Copies the `bytes` of a head. `repacked_size` is that of a body that was packed anew, or else
 * NULL. */
void heads_redact_fields(struct slice bytes, const size_t *repacked_size, struct fields *out);

/* Appends the capture's `exchange`, with the members that are known to hold no words. */
void heads_redact_exchange(struct slice exchange, struct buffer *out);
