/* Turns a recording into the text of a capture. */
#pragma once

#include "proxy/sinks/captures/recording.h"

#include <jansson.h>

/* Fills `out`, with as many of the response's reads as its limit allows. `exchange` and the JSON
 * text `settings` are borrowed, and become the members of those names. */
enum capture_result capture_render(const struct recording *recording, json_t *exchange,
                                   const char *settings, struct buffer *out);
