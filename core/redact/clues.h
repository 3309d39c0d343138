/* The two things that symptoms read out of the words themselves. */
#pragma once

#include "core/redact/redactor.h"
#include "core/redact/units.h"

/* Whether a result is only an object's address, such as "[object Object]". */
bool clue_is_address(struct slice result);
/* Leaves only the form of such a text. */
void clue_blot_address(struct units text);

/* A phrase such as "rate limit" in an error shows whether the request was to blame. If `error`,
 * which has been veiled, had one of the validator's, this puts it back under CONCEDE_PHRASE. */
void clue_restore_phrase(struct redactor *r, struct slice error);
