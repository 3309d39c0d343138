/* Browsers put a body into a HAR as text. Chrome decodes it as windows-1252 unless its Content-Type
 * says UTF-8, although the page itself has read it as UTF-8. */
#pragma once

#include "core/base/buffer.h"

/* Gives `body` its own bytes back if it was decoded so. `size` is what the export says they came
 * to, or NaN. */
void har_text_restore(struct buffer *body, double size);
