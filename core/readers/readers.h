/* A reader for each form in which people save an exchange. Each starts at the beginning of the
 * input, after any byte order mark, and returns false after inspection_fail(). */
#pragma once

#include "core/readers/input.h"

bool read_capture(struct input *input);
bool read_saved_response(struct input *input); /* the output of curl -i */
bool read_har(struct input *input);
bool read_devtools(struct input *input);
bool read_json_array(struct input *input);
bool read_json_messages(struct input *input); /* {"messages": [...]} */
bool read_json_sequence(struct input *input); /* indented events, one after another */
