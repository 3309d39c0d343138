/* Makes text from a peer fit to put in a finding. */
#pragma once

#include "core/base/slice.h"

/* Source bytes kept by show(); each may become a four-character escape. */
enum { SHOWN_BYTES = 80 };

/* Returned by value, so that `show(id).text` can be an argument of a printf-like call. */
struct shown {
    char text[4 * SHOWN_BYTES + 32];
};

/* C1 controls, line separators and direction marks let an id disguise the text around it. */
bool is_invisible(uint32_t code);

/* In single quotes and cut short, with controls, direction marks and invalid bytes escaped. */
struct shown show(struct slice text);

/* The same for what should be an id or a name. If it reads like words for the user, such as a
 * button's label where its child's id belongs, only its length is given. */
struct shown show_name(struct slice text);

/* Copies as much of `text` as fits, as NUL-terminated valid UTF-8. Controls other than NUL stay. */
void copy_as_utf8(char *out, size_t capacity, struct slice text);
