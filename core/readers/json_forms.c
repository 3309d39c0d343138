/* Events, or A2UI messages, that were saved as JSON documents. Each keeps its own line. */
#include "core/readers/json_reader.h"
#include "core/readers/readers.h"

#include <stdio.h>

static bool feed_value(struct json_reader *reader, void *inspection) {
    inspection_take_event(inspection, buffer_slice(&reader->value), reader->value_line);
    return true;
}

static bool walk_array(struct json_reader *reader, void *inspection) {
    return json_reader_items(reader, feed_value, inspection);
}

static bool walk_messages(struct json_reader *reader, void *inspection) {
    return json_reader_member(reader, "messages", walk_array, inspection);
}

static bool walk_sequence(struct json_reader *reader, void *inspection) {
    while (json_reader_peek(reader) != EOF) {
        if (!json_reader_value(reader)) {
            return false;
        }
        feed_value(reader, inspection);
    }
    return true;
}

static bool read_with(struct input *input, json_visitor *walk) {
    struct inspection *inspection = input->inspection;
    struct json_reader reader =
        json_reader_of(input, inspection->settings->limits[AGUI_LIMIT_EVENT_BYTES]);
    bool is_read = inspection_begin_recording(inspection, (struct presentation){0}) &&
                   walk(&reader, inspection) && json_reader_end(&reader);
    buffer_fini(&reader.value);
    return is_read && inspection_end_target(inspection, AGUI_ENDING_COMPLETE, 0);
}

bool read_json_array(struct input *input) {
    return read_with(input, walk_array);
}

bool read_json_messages(struct input *input) {
    return read_with(input, walk_messages);
}

bool read_json_sequence(struct input *input) {
    return read_with(input, walk_sequence);
}
