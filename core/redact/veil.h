/* To veil a text or a number is to replace its characters by stand-ins, where they lie. Blanks
 * stay, and do not count when texts are compared, just as in the conversation's digests. */
#pragma once

#include "core/redact/trie.h"
#include "core/redact/units.h"

/* The one stand-in for all characters that take the same room as this. */
uint16_t veil_filler(uint16_t unit);

/* Leaves nothing by which to tell it from another text of the same form. */
void veil_blot(struct units text);

void veil_text(struct trie *trie, enum trie_root root, struct units text);

/* As veil_text(), but what a message repeats of itself, or of another that was veiled before it,
 * stays a repeat. `piece_ends` rises to the text's count. */
void veil_message(struct trie *trie, struct units text, const size_t piece_ends[]);

/* `number` is one of JSON, or the start of one. `to` holds a copy of it. */
void veil_number(struct trie *trie, struct slice number, char *to);
