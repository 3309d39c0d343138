#include "core/readers/export_entry.h"

#include "core/base/time_units.h"
#include "core/readers/url.h"

enum { LONGEST_DURATION_MS = 24 * 60 * 60 * 1000 };

struct export_entry export_entry_new(int64_t line) {
    struct buffer empty = buffer_with_limit(SIZE_MAX);
    return (struct export_entry){.method = empty,
                                 .path = empty,
                                 .request_headers = {empty},
                                 .request_body = empty,
                                 .response_headers = {empty},
                                 .body = empty,
                                 .pieces = empty,
                                 .line = line};
}

void export_entry_fini(struct export_entry *entry) {
    buffer_fini(&entry->method);
    buffer_fini(&entry->path);
    fields_fini(&entry->request_headers);
    buffer_fini(&entry->request_body);
    fields_fini(&entry->response_headers);
    buffer_fini(&entry->body);
    buffer_fini(&entry->pieces);
}

bool export_entry_is_whole(const struct export_entry *entry) {
    return !entry->method.status && !entry->path.status && !entry->request_headers.bytes.status &&
           !entry->request_body.status && !entry->response_headers.bytes.status &&
           !entry->body.status && !entry->pieces.status;
}

static void set_text(struct buffer *out, struct slice text) {
    buffer_clear(out);
    buffer_append(out, text);
    out->size -= buffer_append(out, SLICE("\0"));
}

void export_entry_set_target(struct export_entry *entry, struct jvalue method, struct jvalue url) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    set_text(&entry->method, jvalue_text(method, &scratch));
    struct slice path = url_path(jvalue_text(url, &scratch));
    set_text(&entry->path, path.size ? path : SLICE("/"));
    buffer_fini(&scratch);
}

void export_entry_add_frame(struct export_entry *entry, const char *field, struct slice text) {
    do {
        buffer_append(&entry->body, slice_of(field));
        buffer_append(&entry->body, slice_split(&text, '\n'));
        buffer_append(&entry->body, SLICE("\n"));
    } while (text.data);
    buffer_append(&entry->body, SLICE("\n"));
}

void export_entry_add_piece(struct export_entry *entry, struct body_piece piece) {
    buffer_append(&entry->pieces, BYTES_OF(piece));
}

agui_time export_duration(double milliseconds) {
    bool is_known = milliseconds > 0 && milliseconds < LONGEST_DURATION_MS;
    return is_known ? (agui_time)(milliseconds * MILLISECOND) : 0;
}
