/* The A2UI surfaces of a conversation, with each finding at the component that it names. */
#pragma once

#include "core/a2ui/drawing.h"
#include "core/report/placed.h"
#include "core/report/writer.h"

/* Hears of a row and its findings, which are marked as shown afterwards. */
typedef void placed_row_visitor(void *context, const struct row *row, struct placed_list findings);

/* surfaces.c. Draws what the renderer has taken since the last time. A surface that looks as it did
 * has no rows, unless some of `findings` are about its components. */
struct drawing surfaces_draw(struct renderer *renderer, struct placed_list findings,
                             placed_row_visitor *visitor, void *context);
/* Gives the renderer the content of a message as write_held_message() writes it. */
void surfaces_take_message(struct renderer *renderer, enum role role, struct jvalue message);

/* surfaces_json.c. The chat must be held whole. */
void write_surfaces_json(struct writer *out, const struct chat *chat,
                         const struct a2ui_rules *rules);
