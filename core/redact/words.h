/* Veils text of the sheet at hand in which nothing but JSON's keys and structure is to stay. During
 * the survey these do nothing. */
#pragma once

#include "core/json/jvalue.h"
#include "core/redact/redactor.h"

void words_veil(struct redactor *r, struct jvalue value);

/* `text` is JSON for its first `sound_bytes`. It stays broken in the same place. */
void words_veil_broken(struct redactor *r, struct slice text, size_t sound_bytes);
/* The same for a payload or a body, which is compared with nothing. It may be binary, and a veil
 * would keep its control bytes. */
void words_veil_broken_bytes(struct redactor *r, struct slice bytes, size_t sound_bytes);

/* Fills text that is compared with nothing. */
void words_blot(struct redactor *r, struct slice text);

/* Puts a part back as it was. */
void words_restore(struct redactor *r, struct slice text);

/* Whether it is a string that could be a type or an enum value: short, ASCII and without blanks. */
bool is_label(struct jvalue value);
