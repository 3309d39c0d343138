#include "core/readers/request_file.h"

#include "core/host/messages.h"
#include "core/host/read_file.h"
#include "core/json/scan.h"
#include "core/readers/given_headers.h"
#include "core/readers/signs.h"
#include "core/transcript/capture.h"

#include <inttypes.h>

static int check_json(const struct core_settings *settings, struct slice text) {
    const char *path = settings->request_file;
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.status != SCAN_OK) {
        text.size = scan.error_offset;
        return host_fail(settings->host, "--request: %s: line %" PRId64 ": not valid JSON", path,
                         1 + count_line_ends(text));
    }
    if (scan.invalid_utf8) {
        return host_fail(settings->host, "--request: %s: it is not UTF-8; save it as UTF-8", path);
    }
    /* It may hold the cookies of other sites, so it must not be posted. */
    if (jvalue_exists(jvalue_get(jvalue_get(scan.value, "log"), "entries"))) {
        return host_fail(settings->host,
                         "--request: %s is a HAR export; give one request, or a capture", path);
    }
    return scan.value.kind == J_OBJECT
               ? 0
               : host_fail(settings->host, "--request: %s must hold one JSON object", path);
}

static bool is_capture(struct slice text) {
    return jvalue_is(jvalue_get(scan_json(text, SCAN_MAX_DEPTH).value, "format"), CAPTURE_FORMAT);
}

/* The format of the answer, and what a browser may do with it, depend on these. */
static bool keep_headers(struct core_settings *settings, const struct fields *head) {
    for (struct field field = {0}; fields_next(head, &field);) {
        if (http_list_has("accept,content-type,origin,sec-fetch-mode,sec-fetch-site,user-agent",
                          field.name) &&
            !strpbrk(field.value, "\r\n") && !given_header(&settings->headers, field.name).data) {
            const char *header = settings_new_text(settings, "%s: %s", field.name, field.value);
            if (!header || !settings_append(settings, &settings->headers, header)) {
                return false;
            }
        }
    }
    return true;
}

/* Returns what is wrong, or NULL. The body stays as it was, since it may be the fault. */
static const char *take_request(struct core_settings *settings, const struct capture *capture,
                                bool takes_headers, struct buffer *request) {
    struct step_walk walk = {.next = capture->transcript.first};
    step_walk_next(&walk);
    struct fields head = fields_in(walk.step.bytes);
    if (capture->request_is_cut) {
        return "the capture has only the start of its request";
    }
    if (!step_walk_next(&walk) || walk.step.kind != STEP_REQUEST_BODY || !walk.step.bytes.size) {
        return "the request in this capture has no body";
    }
    struct slice body = walk.step.bytes;
    bool is_whole = false;
    char *plain = agui_body_decompress(fields_get(&head, "Content-Encoding"), body.data, &body.size,
                                       request->limit, &is_whole);
    is_whole = is_whole && buffer_append(request, (struct slice){plain, body.size}) &&
               (!takes_headers || keep_headers(settings, &head));
    agui_string_free(plain);
    return is_whole ? NULL : "its request does not decode, or outgrows --max-request-bytes";
}

static int read_from_capture(struct core_settings *settings, struct slice text, bool takes_headers,
                             struct buffer *request) {
    struct capture capture;
    char error[CAPTURE_ERROR_BYTES];
    const char *fault = capture_read(&capture, text, error)
                            ? take_request(settings, &capture, takes_headers, request)
                            : error;
    transcript_clear(&capture.transcript);
    return fault ? host_fail(settings->host, "--request: %s: %s", settings->request_file, fault)
                 : 0;
}

static int read_from_text(const struct core_settings *settings, struct slice text,
                          struct buffer *request) {
    const char *path = settings->request_file;
    const char *fault = find_text_fault(text);
    if (fault) {
        return host_fail(settings->host, "--request: %s: %s", path, fault);
    }
    if (!buffer_append(request, text)) {
        return host_fail(settings->host, "--request: cannot read %s: %s; see --max-request-bytes",
                         path, FILE_TOO_LARGE);
    }
    return check_json(settings, text);
}

int request_file_read(struct core_settings *settings, bool takes_headers, struct buffer *request) {
    const char *path = settings->request_file;
    if (!path) {
        return 0;
    }
    struct buffer file = buffer_with_limit(CAPTURE_MAX_BYTES);
    struct cause cause;
    bool is_read = read_file(settings->host, path, &file, &cause);
    struct slice text = buffer_slice(&file);
    int status = !is_read
                     ? host_fail(settings->host, "--request: cannot read %s: %s", path, cause.text)
                 : is_capture(text) ? read_from_capture(settings, text, takes_headers, request)
                                    : read_from_text(settings, text, request);
    buffer_fini(&file);
    return status;
}
