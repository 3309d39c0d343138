/* Finds the ids in a response's body, which may be broken in any way, and changes them. */
#pragma once

#include "core/redact/id_changes.h"

/* Both take the body from the splice, and leave splice_finish() to the caller. */

/* JSON, in any framing. */
void id_places_in_text(struct id_changes *changes, struct splice *body);
/* Frames of protobuf, each after its length. */
void id_places_in_protobuf(struct id_changes *changes, struct splice *body);
