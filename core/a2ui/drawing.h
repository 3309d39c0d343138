/* The surfaces that a conversation leaves the user with, message by message. */
#pragma once

#include "core/a2ui/a2ui.h"
#include "core/a2ui/row.h"

/* Applies the A2UI in a conversation's messages, in their order, and judges nothing. */
struct renderer;

/* It borrows `rules`, for their catalogs and the surfaces of a bare stream, with which it starts.
 * NULL when out of memory. */
struct renderer *renderer_new(const struct a2ui_rules *rules);
void renderer_free(struct renderer *renderer);

/* Each takes what it can use of any value. */
void renderer_take_activity(struct renderer *renderer, struct jvalue type, struct jvalue content);
void renderer_take_result(struct renderer *renderer, struct jvalue content);
void renderer_take_call(struct renderer *renderer, struct jvalue name, struct jvalue arguments);

struct drawing {
    bool has_surfaces;
    bool is_cut; /* a limit has kept a part from being drawn */
    /* An array of what was taken and is in no outline: broken messages, those that concern no
     * surface, and what stood beside the list. It is valid until the renderer is next called. */
    struct jvalue left_out;
};

/* Draws each surface that has been touched since the last call. */
struct drawing renderer_draw(struct renderer *renderer, row_visitor *visitor, void *context);
