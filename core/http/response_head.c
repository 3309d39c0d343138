#include "core/http/response_head.h"

#define MALFORMED_STATUS "its status line is malformed"

static const char *start(struct response_head *head, struct slice line) {
    head->keeps_connection = slice_starts_with(line, SLICE("HTTP/1.1 "));
    slice_split(&line, ' ');
    line = slice_trim(line);
    char digits[4] = "";
    if (line.size >= 3) {
        memcpy(digits, line.data, 3);
    }
    head->status = (int)http_parse_length(digits);
    head->bytes = 0;
    buffer_clear(&head->fields.bytes);
    return head->status >= 100 ? NULL : MALFORMED_STATUS;
}

static const char *find_framing(struct response_head *head) {
    head->content_length = LENGTH_UNKNOWN;
    if (head->status == STATUS_SWITCHING_PROTOCOLS) {
        return NULL;
    }
    const char *coding = fields_get(&head->fields, "Transfer-Encoding");
    if (coding) {
        head->framing = body_framing_chunked();
        if (fields_count(&head->fields, "Transfer-Encoding") > 1) {
            return "it has more than one Transfer-Encoding";
        }
        if (head->has_body && fields_get(&head->fields, "Content-Length")) {
            return "it has both Transfer-Encoding and Content-Length";
        }
        return strcasecmp(coding, "chunked") == 0 ? NULL : "its Transfer-Encoding is not chunked";
    }
    for (struct field field = {0}; fields_next(&head->fields, &field);) {
        if (!field_is(field, "Content-Length")) {
            continue;
        }
        int64_t length = http_parse_length(field.value);
        if (length < 0 || (head->content_length >= 0 && length != head->content_length)) {
            return "its Content-Length is not one number";
        }
        head->content_length = length;
        head->framing = body_framing_counted((uint64_t)length);
    }
    return NULL;
}

static const char *end(struct response_head *head) {
    if (head->status < 200 && head->status != STATUS_SWITCHING_PROTOCOLS) {
        head->status = 0;
        return NULL;
    }
    head->has_body = !head->answers_head_request && head->status != 204 && head->status != 304;
    head->keeps_connection &= !fields_list_has(&head->fields, "Connection", "close");
    const char *fault = find_framing(head);
    if (!head->has_body) {
        head->framing = body_framing_counted(0);
    }
    head->is_complete = !fault;
    return fault;
}

static const char *add_field(struct response_head *head, struct slice line) {
    bool added = false;
    struct slice trimmed = slice_trim(line);
    if (memchr(trimmed.data, '\0', trimmed.size) || memchr(trimmed.data, '\r', trimmed.size)) {
        return "a header holds NUL or a bare CR";
    }
    head->bytes += trimmed.size + strlen("  \r\n");
    if (head->bytes > head->max_bytes) {
        return RESPONSE_HEAD_TOO_LARGE;
    }
    if (is_blank(line.data[0])) {
        added = fields_unfold(&head->fields, line);
    } else {
        struct slice name = slice_trim(slice_split(&line, ':'));
        added = line.data && http_is_token(name) && fields_add(&head->fields, name, line);
    }
    if (head->fields.bytes.status != BUFFER_OK) {
        return "out of memory";
    }
    return added ? NULL : "a header is malformed";
}

const char *response_head_add_line(struct response_head *head, struct slice line) {
    if (head->status == 0) {
        return start(head, line);
    }
    bool is_empty = line.size == 0 || slice_is(line, "\r\n") || slice_is(line, "\n");
    if (!is_empty && line.data[0] == '\r') {
        return "a header holds NUL or a bare CR";
    }
    return is_empty ? end(head) : add_field(head, line);
}

/* Judges an unfinished line too, so that a server of another protocol is not waited for. */
static bool may_be_status_line(struct slice line) {
    static const char form[] = "HTTP/1.# ###";
    for (size_t i = 0; i < line.size && i < strlen(form); i++) {
        char c = line.data[i];
        if (form[i] == '#' ? c < '0' || c > '9' : c != form[i]) {
            return false;
        }
    }
    return line.size <= strlen(form) || is_blank(line.data[strlen(form)]);
}

const char *response_head_take(struct response_head *head, struct buffer *line,
                               struct slice *bytes) {
    const char *fault = NULL;
    while (bytes->size && !fault && !head->is_complete) {
        const char *end = memchr(bytes->data, '\n', bytes->size);
        struct slice text = end ? slice_between(bytes->data, end + 1) : *bytes;
        *bytes = slice_after(*bytes, text.size);
        if (!end || line->size) {
            if (!buffer_append(line, text)) {
                return line->status == BUFFER_FULL ? RESPONSE_HEAD_TOO_LARGE : "out of memory";
            }
            text = buffer_slice(line);
        }
        if (head->status == 0 && !may_be_status_line(text)) {
            return MALFORMED_STATUS;
        }
        if (end) {
            fault = response_head_add_line(head, text);
            line->size = 0;
        }
    }
    return fault;
}
