/* A response with its head. curl -i keeps Transfer-Encoding and Content-Encoding in the head even
 * where it has undone them, so the body's first bytes say whether they still apply. */
#include "core/readers/head.h"
#include "core/readers/readers.h"
#include "core/readers/signs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { SNIFFED_BYTES = 6, MAX_CHUNK_LINE_BYTES = 1024, NOT_A_SIZE = -1 };

static bool read_head(struct input *input, struct response_head *head, int64_t *lines) {
    head->is_complete = false;
    head->status = 0;
    while (!head->is_complete) {
        struct slice line = input_peek_line(input, 0, MAX_HEAD_BYTES);
        ++*lines;
        const char *fault = NULL;
        if (!slice_ends_with(line, SLICE("\n"))) {
            fault = "its head does not end";
        } else if (head->status || is_status_line(slice_trim(line))) {
            fault = response_head_add_line(head, line);
        }
        if (fault) {
            return inspection_fail(input->inspection,
                                   "line %" PRId64 ": cannot read the response: %s", *lines, fault);
        }
        input_take(input, line.size);
    }
    return true;
}

/* A redirect, a tunnel or an upgrade leaves a head before the one that counts. */
static bool read_last_head(struct input *input, struct response_head *head, int64_t *lines) {
    do {
        if (!read_head(input, head, lines)) {
            return false;
        }
    } while (is_status_line(input_peek_at_least(input, SNIFFED_BYTES)));
    return true;
}

static int64_t parse_chunk_size(struct slice line) {
    if (!slice_ends_with(line, SLICE("\n")) || !isxdigit((unsigned char)line.data[0])) {
        return NOT_A_SIZE;
    }
    char *end = NULL;
    int64_t size = strtoll(line.data, &end, 16);
    return is_blank(*end) || *end == ';' ? size : NOT_A_SIZE;
}

/* A file that ends early is left to the rules, like any recording. */
static bool feed_chunks(struct input *input) {
    for (;;) {
        struct slice line = input_peek_line(input, 0, MAX_CHUNK_LINE_BYTES);
        int64_t size = parse_chunk_size(line);
        if (size == 0 || (input->has_ended && !slice_ends_with(line, SLICE("\n")))) {
            return true;
        }
        if (size == NOT_A_SIZE) {
            break;
        }
        input_take(input, line.size);
        input_feed(input, (uint64_t)size);
        line = input_peek_line(input, 0, MAX_CHUNK_LINE_BYTES);
        if (line.size && !slice_starts_with(SLICE("\r\n"), line)) {
            break;
        }
        input_take(input, line.size);
    }
    return inspection_fail(input->inspection,
                           "the chunk sizes do not match the body; an editor may have changed its "
                           "line endings");
}

/* br and deflate have no magic number, so there the test is whether events can be read. */
static bool is_still_encoded(const char *encoding, struct slice body) {
    if (slice_is_nocase(slice_of(encoding), "gzip")) {
        return slice_starts_with(body, SLICE(GZIP_MAGIC));
    }
    struct slice text = slice_trim(body);
    return text.size && !is_sse_line(text) && !slice_starts_with(text, SLICE("{\"")) &&
           !slice_starts_with(text, SLICE("[{"));
}

static void take_head(struct inspection *inspection, const struct response_head *head,
                      bool is_encoded) {
    struct fields kept = fields_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(&head->fields, &field);) {
        if (is_encoded || !field_is(field, "Content-Encoding")) {
            fields_add(&kept, slice_of(field.name), slice_of(field.value));
        }
    }
    struct step step = head_as_step(head);
    step.bytes = buffer_slice(&kept.bytes);
    inspection_take(inspection, &step);
    if (kept.bytes.status != BUFFER_OK) {
        inspection_fail(inspection, "out of memory");
    }
    fields_fini(&kept);
}

/* A status other than 2xx is a failure too. */
static bool end_response(struct inspection *inspection, int status) {
    if (status_is_success(status)) {
        return inspection_end_target(inspection, AGUI_ENDING_COMPLETE, 0);
    }
    inspection_end(inspection, AGUI_ENDING_COMPLETE, 0);
    char fault[FAILURE_BYTES];
    status_explain(status, fault);
    return inspection->takes_any_status || inspection_fail(inspection, "%s", fault);
}

static bool read_body(struct input *input, const struct response_head *head, int64_t head_lines) {
    struct inspection *inspection = input->inspection;
    bool is_chunked = false;
    size_t body_at = 0;
    if (http_list_has(fields_get(&head->fields, "Transfer-Encoding"), "chunked")) {
        struct slice line = input_peek_line(input, 0, MAX_CHUNK_LINE_BYTES);
        is_chunked = parse_chunk_size(line) != NOT_A_SIZE;
        body_at = is_chunked ? line.size : 0;
    }
    const char *encoding = fields_get(&head->fields, "Content-Encoding");
    bool is_encoded =
        encoding &&
        is_still_encoded(encoding,
                         slice_after(input_peek_at_least(input, body_at + SNIFFED_BYTES), body_at));
    bool has_lines = !is_chunked && !is_encoded;
    if (!inspection_begin_recording(
            inspection, (struct presentation){.lines_before = has_lines ? head_lines : 0,
                                              .has_fixed_line = !has_lines,
                                              .may_be_edited = has_lines})) {
        return false;
    }
    take_head(inspection, head, is_encoded);
    if (!is_chunked) {
        input_feed(input, UINT64_MAX);
    } else if (!feed_chunks(input)) {
        return false;
    }
    return end_response(inspection, head->status);
}

bool read_saved_response(struct input *input) {
    struct response_head head = head_new();
    int64_t lines = 0;
    bool is_read = read_last_head(input, &head, &lines) && read_body(input, &head, lines);
    fields_fini(&head.fields);
    return is_read;
}
