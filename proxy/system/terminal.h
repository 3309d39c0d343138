/* Colour, and text from peers made safe to show. */
#pragma once

#include <agui/validate.h>
#include <stdio.h>

/* Escape sequences. Without colour, each is the empty string. */
struct palette {
    const char *reset;
    const char *bold;
    const char *dim;
    const char *good;
    const char *severity[AGUI_SEVERITY_ERROR + 1];
};

/* Whether it is a terminal, and not a dumb one. */
bool terminal_is_capable(FILE *stream);

/* Colour needs a capable terminal, and neither `no_color` nor NO_COLOR. Static. */
const struct palette *terminal_palette(FILE *stream, bool no_color);

/* "✖", "⚠" or "ℹ"; a space for a rule that is off. */
const char *terminal_severity_symbol(agui_severity severity);

/* Prints each character as take_safe_character() gives it. */
void terminal_print_safe(FILE *out, const char *text);
