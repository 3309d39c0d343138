/* The forms in which people save an exchange. Each reader starts at the beginning of the input,
 * after any byte order mark, and returns false after inspection_fail(). */
#pragma once

#include "core/json/jvalue.h"
#include "proxy/cmd/check/input.h"

#define GZIP_MAGIC "\x1F\x8B"

/* Tells the form of the file at `path` by its content, and reads it. */
bool forms_inspect(struct inspection *inspection, const char *path);

/* Says why a file that begins so is not UTF-8 text, or returns NULL. */
const char *forms_find_text_fault(struct slice start);

/* Whether a line is an SSE field or comment. */
bool forms_is_sse_line(struct slice line);
/* Whether a line begins a response's head. */
bool forms_is_status_line(struct slice line);

/* `first_value` is absent if it is broken or too large; its `start` then tells. */
bool forms_is_capture(struct jvalue first_value, struct slice start);

bool read_capture(struct input *input);
bool read_saved_response(struct input *input); /* the output of curl -i */
bool read_har(struct input *input);
bool read_json_array(struct input *input);
bool read_json_messages(struct input *input); /* {"messages": [...]} */
bool read_json_sequence(struct input *input); /* indented events, one after another */
