#include "core/transcript/capture.h"

#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "core/transcript/base64.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Keeps sums of times far from overflow. */
#define MAX_MS 1e12

struct reader {
    struct capture *capture;
    char *error;
    double delay_ms;        /* in all, so far */
    int64_t line;           /* of the latest moment */
    const char *counted_to; /* where in the text that is */
    struct buffer bytes;    /* of the step at hand */
    struct buffer scratch;
};

__attribute__((format(printf, 2, 3))) static bool fail(struct reader *reader, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error, CAPTURE_ERROR_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_at(struct reader *reader, const char *member) {
    return fail(reader, "this capture is damaged: %s is missing or wrong", member);
}

static bool is_true(struct jvalue value) {
    return value.kind == J_BOOLEAN && !jvalue_is_false(value);
}

static bool add(struct reader *reader, struct step step) {
    step.line = (uint32_t)reader->line;
    return (reader->bytes.status == BUFFER_OK &&
            transcript_add(&reader->capture->transcript, &step)) ||
           fail(reader, "out of memory");
}

/* Members may stand in any order, so the line may move back. */
static void move_line_to(struct reader *reader, const char *at) {
    reader->line += at >= reader->counted_to
                        ? count_line_ends(slice_between(reader->counted_to, at))
                        : -count_line_ends(slice_between(at, reader->counted_to));
    reader->counted_to = at;
}

static bool read_moment(struct reader *reader, struct step *step, struct jvalue moment,
                        const char *member) {
    struct jvalue delay = jvalue_get(moment, "ownMs");
    double at_ms = jvalue_number(jvalue_get(moment, "atMs"));
    double delay_ms = jvalue_exists(delay) ? jvalue_number(delay) : 0;
    reader->delay_ms += delay_ms;
    if (!(at_ms >= 0 && at_ms <= MAX_MS && delay_ms >= 0 && reader->delay_ms <= MAX_MS)) {
        return fail_at(reader, member);
    }
    move_line_to(reader, moment.start);
    step->time = (agui_time)round(at_ms * MICROSECONDS_PER_MS);
    step->proxy_delay = (agui_time)round(delay_ms * MICROSECONDS_PER_MS);
    return true;
}

static bool read_bytes(struct reader *reader, struct step *step, struct jvalue holder,
                       const char *member) {
    struct jvalue text = jvalue_get(holder, "text");
    buffer_clear(&reader->bytes);
    bool is_read = text.kind == J_STRING
                       ? jvalue_append_text(text, &reader->bytes)
                       : base64_decode_string(jvalue_get(holder, "base64"), &reader->bytes);
    step->bytes = buffer_slice(&reader->bytes);
    return is_read || fail_at(reader, member);
}

/* Appends a text of a head, with a byte for each character, and a NUL. */
static void append_latin1(struct reader *reader, struct jvalue string) {
    for (struct slice rest = jvalue_text(string, &reader->scratch); rest.size;) {
        struct utf8_char character = utf8_read(rest);
        char byte = (char)character.code;
        if (!byte) {
            break;
        }
        buffer_append(&reader->bytes, (struct slice){&byte, 1});
        rest = slice_after(rest, character.size);
    }
    buffer_append(&reader->bytes, SLICE("\0"));
}

/* Fills `bytes` as those of a `struct fields`. */
static void read_fields(struct reader *reader, struct jvalue headers) {
    buffer_clear(&reader->bytes);
    for (struct jwalk header = jwalk_members(headers); jwalk_next(&header);) {
        if (header.value.kind == J_STRING) {
            append_latin1(reader, header.key);
            append_latin1(reader, header.value);
        }
    }
}

static bool read_request_head(struct reader *reader, struct jvalue request) {
    struct jvalue method = jvalue_get(request, "method");
    struct jvalue path = jvalue_get(request, "path");
    struct jvalue headers = jvalue_get(request, "headers");
    if (method.kind != J_STRING || path.kind != J_STRING || headers.kind != J_OBJECT) {
        return fail_at(reader, "the head of request");
    }
    read_fields(reader, headers);
    size_t method_at = reader->bytes.size;
    append_latin1(reader, method);
    size_t path_at = reader->bytes.size;
    append_latin1(reader, path);
    const char *texts = buffer_slice(&reader->bytes).data;
    return add(reader, (struct step){STEP_REQUEST_HEAD, .bytes = {texts, method_at},
                                     .method = texts + method_at, .target = texts + path_at});
}

static bool read_request_body(struct reader *reader, struct jvalue request) {
    struct step step = {.kind = STEP_REQUEST_BODY};
    reader->capture->request_is_cut = is_true(jvalue_get(request, "cut"));
    return read_bytes(reader, &step, jvalue_get(request, "body"), "request.body") &&
           add(reader, step);
}

static bool read_request_end(struct reader *reader, struct jvalue request) {
    struct jvalue sent = jvalue_get(request, "sent");
    struct step step = {.kind = STEP_REQUEST_END};
    return sent.kind == J_NULL ||
           (read_moment(reader, &step, sent, "request.sent") && add(reader, step));
}

static bool read_response_head(struct reader *reader, struct jvalue response) {
    struct jvalue headers = jvalue_get(response, "headers");
    double status = jvalue_number(jvalue_get(response, "status"));
    if (!(status >= 100 && status <= 999) || headers.kind != J_OBJECT) {
        return fail_at(reader, "the head of response");
    }
    read_fields(reader, headers);
    struct step step = {STEP_RESPONSE_HEAD, .bytes = buffer_slice(&reader->bytes),
                        .status = (int)status,
                        .has_content_length = is_true(jvalue_get(response, "hasContentLength"))};
    return read_moment(reader, &step, jvalue_get(response, "began"), "response.began") &&
           add(reader, step);
}

static bool read_response_body(struct reader *reader, struct jvalue response) {
    struct jvalue reads = jvalue_get(response, "reads");
    reader->capture->response_is_cut = is_true(jvalue_get(response, "cut"));
    for (struct jwalk read = jwalk_items(reads); jwalk_next(&read);) {
        struct step step = {0};
        if (!read_moment(reader, &step, read.value, "a time in response.reads") ||
            !read_bytes(reader, &step, read.value, "a text or base64 in response.reads")) {
            return false;
        }
        step.kind = step.bytes.size ? STEP_RESPONSE_BODY : STEP_TICK;
        if (!add(reader, step)) {
            return false;
        }
    }
    return reads.kind == J_ARRAY || fail_at(reader, "response.reads");
}

static bool read_messages(struct reader *reader, struct jvalue request, struct jvalue response) {
    if (!read_request_head(reader, request) || !read_request_body(reader, request)) {
        return false;
    }
    if (response.kind == J_NULL) {
        return read_request_end(reader, request);
    }
    bool has_heads =
        is_true(jvalue_get(response, "early"))
            ? read_response_head(reader, response) && read_request_end(reader, request)
            : read_request_end(reader, request) && read_response_head(reader, response);
    return has_heads && read_response_body(reader, response);
}

static bool read_end(struct reader *reader, struct jvalue ending) {
    bool is_cut = reader->capture->response_is_cut;
    struct step step = {.kind = STEP_END};
    for (const char *name; (name = capture_ending_name(step.ending)); step.ending++) {
        if (jvalue_is(jvalue_get(ending, "kind"), name)) {
            bool is_read = read_moment(reader, &step, ending, "ending");
            reader->capture->cut_end = step;
            return is_cut || (is_read && add(reader, step));
        }
    }
    return is_cut || fail_at(reader, "ending");
}

static bool read_version(struct reader *reader, struct jvalue file) {
    double version = jvalue_number(jvalue_get(file, "version"));
    if (version > CAPTURE_VERSION) {
        return fail(reader,
                    "this capture has version %g, and agui-proxy %s reads up to version %d; use a "
                    "newer release",
                    version, agui_version(), CAPTURE_VERSION);
    }
    return version == CAPTURE_VERSION || fail_at(reader, "version");
}

static bool read_text(struct reader *reader, struct slice text) {
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.status != SCAN_OK) {
        text.size = scan.error_offset;
        return fail(reader, "line %" PRId64 ": this capture is cut short or not valid JSON",
                    1 + count_line_ends(text));
    }
    if (scan.invalid_utf8) {
        return fail(reader, "this capture is not UTF-8; save it as UTF-8");
    }
    struct jvalue file = scan.value;
    struct capture *capture = reader->capture;
    capture->exchange = jvalue_source(jvalue_get(file, "exchange"));
    capture->redacted = jvalue_source(jvalue_get(file, "redacted"));
    capture->settings = jvalue_source(jvalue_if(jvalue_get(file, "settings"), J_OBJECT));
    return read_version(reader, file) && (capture->settings.data || fail_at(reader, "settings")) &&
           read_messages(reader, jvalue_get(file, "request"), jvalue_get(file, "response")) &&
           read_end(reader, jvalue_get(file, "ending"));
}

bool capture_read(struct capture *capture, struct slice text, char error[CAPTURE_ERROR_BYTES]) {
    struct reader reader = {
        .capture = capture,
        .line = 1,
        .counted_to = text.data,
        .bytes = buffer_with_limit(SIZE_MAX),
        .scratch = buffer_with_limit(SIZE_MAX),
    };
    reader.error = error;
    *capture = (struct capture){0};
    bool is_read = read_text(&reader, text);
    buffer_fini(&reader.bytes);
    buffer_fini(&reader.scratch);
    return is_read;
}
