#include "proxy/http/response_writer.h"

#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

bool response_field_passes(struct field field, const char *connection) {
    return !field_is(field, "Content-Length") && !field_is_hop_by_hop(field, connection);
}

bool response_head_write(const struct response_head *head, bool is_chunked, bool needs_date,
                         struct buffer *out) {
    char text[96];
    snprintf(text, sizeof text, "HTTP/1.1 %d %s\r\n", head->status,
             MHD_get_reason_phrase_for((unsigned)head->status));
    buffer_append(out, slice_of(text));
    struct field_value connection = fields_value(&head->fields, "Connection");
    if (connection.is_partial) {
        return false;
    }
    for (struct field field = {0}; fields_next(&head->fields, &field);) {
        if (response_field_passes(field, connection.text)) {
            field_write(out, field.name, field.value);
        }
    }
    free(connection.joined);
    if (needs_date && !fields_get(&head->fields, "Date")) {
        time_t now = time(NULL);
        strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));
        field_write(out, "Date", text);
    }
    fields_write_framing(out, is_chunked, head->content_length);
    field_write(out, "Connection", "close");
    return buffer_append(out, SLICE("\r\n"));
}
