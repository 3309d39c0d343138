#include "proxy/relay/head_preview.h"

#include "core/http/fields.h"

static size_t count_of(struct slice text, char c) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == c;
    }
    return count;
}

/* The value is empty if it is too long to mean anything. */
static struct padded_field trim_field(struct head_preview *head, const char *name,
                                      struct slice raw_value) {
    struct slice value = slice_trim(raw_value);
    struct padded_field field = {.name = name};
    if (value.size && value.size < sizeof field.value) {
        memcpy(field.value, value.data, value.size);
        if (is_blank(raw_value.data[raw_value.size - 1]) &&
            head->padded_count < COUNT_OF(head->padded)) {
            head->padded[head->padded_count++] = field;
        }
    }
    return field;
}

static void note_field(struct head_preview *head, struct slice line) {
    head->items++;
    if (is_blank(line.data[0])) {
        head->fault = "a header is folded over several lines";
    }
    struct slice name = slice_split(&line, ':');
    if (name.size == 0) {
        head->fault = "a header has no name";
    } else if (!line.data) {
        return; /* libmicrohttpd refuses it */
    } else if (slice_is_nocase(name, "Cookie")) {
        head->cookie_bytes += line.size;
        head->items += 1 + count_of(line, ';') + count_of(line, ',');
    } else if (slice_is_nocase(name, "Content-Length")) {
        head->body_size = http_parse_length(trim_field(head, "Content-Length", line).value);
    } else if (slice_is_nocase(name, "Transfer-Encoding")) {
        trim_field(head, "Transfer-Encoding", line);
        head->body_size = LENGTH_UNKNOWN;
    } else if (slice_is_nocase(name, "Expect")) {
        trim_field(head, "Expect", line);
    } else if (slice_is_nocase(name, "Upgrade")) {
        head->offers_upgrade = true;
    }
}

/* `line` is whole, and has lost its line end. */
static void note_line(struct head_preview *head, struct slice line) {
    if (memchr(line.data, '\0', line.size) || memchr(line.data, '\r', line.size)) {
        head->fault = "the head holds NUL or a bare CR";
    }
    if (head->extent == HEAD_IN_FIELDS && line.size) {
        note_field(head, line);
    } else if (head->extent == HEAD_IN_FIELDS) {
        head->extent = HEAD_WHOLE;
    } else if (line.size) {
        head->extent = HEAD_IN_FIELDS;
    }
}

struct head_preview head_preview_of(struct slice bytes) {
    struct head_preview head = {0};
    struct slice rest = bytes;
    while (head.extent != HEAD_WHOLE) {
        struct slice line = slice_split(&rest, '\n');
        line.size -= slice_ends_with(line, SLICE("\r"));
        if (!rest.data) {
            head.extent =
                head.extent == HEAD_UNSEEN && line.size ? HEAD_IN_FIRST_LINE : head.extent;
            break;
        }
        note_line(&head, line);
    }
    head.size = bytes.size - rest.size;
    head.is_followed = head.body_size != LENGTH_UNKNOWN && rest.size > (uint64_t)head.body_size;
    head.lacks_body = head.body_size == LENGTH_UNKNOWN || rest.size < (uint64_t)head.body_size;
    return head;
}
