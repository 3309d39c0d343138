/* The two forms of a conversation. The chat must be held whole; `out` remembers any failure. */
#pragma once

#include "core/a2ui/a2ui.h"
#include "core/conversation/held_json.h"
#include "core/report/writer.h"

/* conversation_json.c */
void write_conversation_json(struct writer *out, const struct chat *chat);
/* Lays out valid JSON that begins `level` levels in, with what a terminal would act on escaped.
 * Only the first `open_levels` have a line for each member. */
void put_laid_out(struct writer *out, struct slice json, size_t level, size_t open_levels);
/* Bounds the blanks that a peer can add by nesting. */
enum { MOST_OPEN_LEVELS = 12 };

/* conversation_text.c */
void write_conversation_text(struct writer *out, const struct chat *chat,
                             const struct a2ui_rules *a2ui);
