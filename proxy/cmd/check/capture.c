/* A capture from `serve`: its validator's calls are made again, with the times that they had. */
#include "config/overrides.h"
#include "config/table.h"
#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "proxy/cmd/check/base64.h"
#include "proxy/cmd/check/forms.h"
#include "proxy/cmd/check/json_reader.h"
#include "proxy/cmd/command.h"
#include "proxy/sinks/captures/format.h"
#include "proxy/system/clock.h"

#include <inttypes.h>
#include <math.h>

/* Above the highest --capture-max-bytes, and within what the scanner takes. */
enum { MAX_FILE_BYTES = 2000 * 1024 * 1024, MAX_HEAD_TEXTS = 5 };

/* Keeps sums of times far from overflow. */
#define MAX_MS 1e12

struct replay {
    struct inspection *inspection;
    agui_time now;
    agui_time proxy_delay;
    const char *counted_to; /* the presentation's line is that of this place in the file */
    struct buffer bytes;    /* of the body or the read at hand */
    struct buffer scratch;
    struct buffer texts[MAX_HEAD_TEXTS];
};

static bool fail_at(struct replay *replay, const char *member) {
    return inspection_fail(replay->inspection, "this capture is damaged: %s is missing or wrong",
                           member);
}

/* Findings point at the line of the read that showed them. */
static void point_at(struct replay *replay, struct jvalue value) {
    int64_t *line = &replay->inspection->presentation.lines_before;
    if (value.start >= replay->counted_to) {
        *line += count_line_ends(slice_between(replay->counted_to, value.start));
    } else {
        *line -= count_line_ends(slice_between(value.start, replay->counted_to));
    }
    replay->counted_to = value.start;
}

/* Moves the clock on to a stamp. */
static bool reach(struct replay *replay, struct jvalue stamp, const char *member) {
    struct jvalue own = jvalue_get(stamp, "ownMs");
    double at_ms = jvalue_number(jvalue_get(stamp, "atMs"));
    double own_ms = jvalue_exists(own) ? jvalue_number(own) : 0;
    double own_ms_in_all = own_ms + (double)replay->proxy_delay / MILLISECOND;
    if (!(at_ms >= 0 && at_ms <= MAX_MS && own_ms >= 0 && own_ms_in_all <= MAX_MS)) {
        return fail_at(replay, member);
    }
    point_at(replay, stamp);
    agui_time proxy_delay = llround(own_ms * MILLISECOND);
    replay->now = llround(at_ms * MILLISECOND);
    replay->proxy_delay += proxy_delay;
    agui_validator_own_time(replay->inspection->validator, proxy_delay);
    return true;
}

static bool read_bytes(struct replay *replay, struct jvalue holder, const char *member) {
    struct jvalue text = jvalue_get(holder, "text");
    struct jvalue base64 = jvalue_get(holder, "base64");
    buffer_clear(&replay->bytes);
    bool is_read = text.kind == J_STRING ? jvalue_append_text(text, &replay->bytes)
                                         : base64_decode_string(base64, &replay->bytes);
    return is_read || fail_at(replay, member);
}

/* A text of a head, with a byte for each character. NULL if absent. */
static const char *head_text(struct replay *replay, size_t slot, struct jvalue holder,
                             const char *name) {
    struct buffer *out = &replay->texts[slot];
    struct slice text = jvalue_text(jvalue_get(holder, name), &replay->scratch);
    buffer_clear(out);
    for (struct slice rest = text; rest.size;) {
        struct utf8_char character = utf8_read(rest);
        buffer_append(out, (struct slice){&(char){(char)character.code}, 1});
        rest = slice_after(rest, character.size);
    }
    return text.data && buffer_append(out, SLICE("\0")) ? out->data : NULL;
}

static bool is_true(struct jvalue value) {
    return value.kind == J_BOOLEAN && !jvalue_is_false(value);
}

static bool replay_request(struct replay *replay, struct jvalue request) {
    agui_validator *validator = replay->inspection->validator;
    struct jvalue headers = jvalue_get(request, "headers");
    const char *method = head_text(replay, 0, request, "method");
    const char *path = head_text(replay, 1, request, "path");
    if (!method || !path || headers.kind != J_OBJECT) {
        return fail_at(replay, "the head of request");
    }
    agui_validator_request_head(
        validator, method, path, head_text(replay, 2, headers, "content-type"),
        head_text(replay, 3, headers, "content-encoding"), head_text(replay, 4, headers, "accept"));
    if (!read_bytes(replay, jvalue_get(request, "body"), "request.body")) {
        return false;
    }
    agui_validator_request_body(validator, replay->bytes.data, replay->bytes.size);
    return true;
}

static bool replay_request_end(struct replay *replay, struct jvalue request) {
    struct jvalue sent = jvalue_get(request, "sent");
    if (sent.kind == J_NULL) {
        return true;
    }
    if (!reach(replay, sent, "request.sent")) {
        return false;
    }
    agui_validator_request_end(replay->inspection->validator, replay->now);
    return true;
}

static bool replay_reads(struct replay *replay, struct jvalue reads) {
    agui_validator *validator = replay->inspection->validator;
    for (struct jwalk read = jwalk_items(reads); jwalk_next(&read);) {
        if (!reach(replay, read.value, "a time in response.reads") ||
            !read_bytes(replay, read.value, "a text or base64 in response.reads")) {
            return false;
        }
        if (replay->bytes.size) {
            agui_validator_feed(validator, replay->bytes.data, replay->bytes.size, replay->now);
        } else {
            agui_validator_tick(validator, replay->now);
        }
    }
    return reads.kind == J_ARRAY || fail_at(replay, "response.reads");
}

static bool replay_head(struct replay *replay, struct jvalue response) {
    struct jvalue headers = jvalue_get(response, "headers");
    double status = jvalue_number(jvalue_get(response, "status"));
    if (!(status >= 100 && status <= 999) || headers.kind != J_OBJECT) {
        return fail_at(replay, "the head of response");
    }
    if (!reach(replay, jvalue_get(response, "began"), "response.began")) {
        return false;
    }
    agui_validator_response_head(replay->inspection->validator, (int)status,
                                 head_text(replay, 0, headers, "content-type"),
                                 head_text(replay, 1, headers, "content-encoding"),
                                 is_true(jvalue_get(response, "hasContentLength")), replay->now);
    return true;
}

static bool replay_messages(struct replay *replay, struct jvalue request, struct jvalue response) {
    if (!replay_request(replay, request)) {
        return false;
    }
    if (response.kind == J_NULL) {
        return replay_request_end(replay, request);
    }
    bool has_heads = is_true(jvalue_get(response, "early"))
                         ? replay_head(replay, response) && replay_request_end(replay, request)
                         : replay_request_end(replay, request) && replay_head(replay, response);
    return has_heads && replay_reads(replay, jvalue_get(response, "reads"));
}

/* Says so where the proxy found something else, unless other settings were asked for. */
static void compare_with_proxy(const struct inspection *inspection, struct jvalue exchange) {
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    double errors = jvalue_number(jvalue_get(exchange, "errors"));
    double warnings = jvalue_number(jvalue_get(exchange, "warnings"));
    if (errors >= 0 && warnings >= 0 && !overrides_has_any(inspection->settings) &&
        (errors != (double)summary->errors || warnings != (double)summary->warnings)) {
        command_warn("the proxy counted %.0f errors and %.0f warnings here; findings that rest on "
                     "a thread's earlier exchanges do not replay, and releases may differ",
                     errors, warnings);
    }
}

/* A start that passes says nothing of the faults for which the capture was made. */
static bool end_at_cut(struct replay *replay, struct jvalue exchange) {
    struct inspection *inspection = replay->inspection;
    agui_validator_finish(inspection->validator, AGUI_ENDING_ABANDONED, replay->now);
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    double errors = jvalue_number(jvalue_get(exchange, "errors"));
    double warnings = jvalue_number(jvalue_get(exchange, "warnings"));
    if (!summary->errors && (errors > 0 || warnings > (double)summary->warnings)) {
        return inspection_fail(inspection,
                               "this capture has only the start of the response, which does not "
                               "show the %.0f errors and %.0f warnings that the proxy counted; see "
                               "the log, and raise --capture-max-bytes or --capture-memory-bytes",
                               errors, warnings);
    }
    inspection_note_unchecked(inspection, "the capture has only the start of the response, so "
                                          "findings past that point are missing");
    inspection_end(inspection, AGUI_ENDING_ABANDONED, replay->now);
    return true;
}

static bool replay_ending(struct replay *replay, struct jvalue capture) {
    struct inspection *inspection = replay->inspection;
    if (is_true(jvalue_get(jvalue_get(capture, "response"), "cut"))) {
        return end_at_cut(replay, jvalue_get(capture, "exchange"));
    }
    struct jvalue recorded = jvalue_get(capture, "ending");
    agui_ending ending = 0;
    while (capture_ending_name(ending) &&
           !jvalue_is(jvalue_get(recorded, "kind"), capture_ending_name(ending))) {
        ending++;
    }
    if (!capture_ending_name(ending) || !reach(replay, recorded, "ending")) {
        return fail_at(replay, "ending");
    }
    agui_validator_finish(inspection->validator, ending, replay->now);
    compare_with_proxy(inspection, jvalue_get(capture, "exchange"));
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    bool has_faults = summary->errors || summary->warnings;
    if (!inspection_end(inspection, ending, replay->now) && !has_faults) {
        inspection_note_unchecked(inspection, "the response has no event stream that was judged");
    }
    return true;
}

/* Puts the settings of `check` on top of the recorded ones. */
static bool configure(struct replay *replay, struct jvalue description) {
    struct inspection *inspection = replay->inspection;
    json_t *parsed = description.kind == J_OBJECT
                         ? json_loadb(description.start, description.size, 0, NULL)
                         : NULL;
    if (!parsed) {
        return fail_at(replay, "settings");
    }
    if (settings_given(inspection->settings, "features")) {
        json_object_del(parsed, "features");
    }
    struct settings recorded;
    bool is_good = overrides_load(&recorded, parsed, "the capture's settings") ||
                   inspection_fail(inspection, "%s", recorded.error);
    if (is_good) {
        agui_config_free(inspection->config);
        inspection->config = overrides_new_validation(&recorded, inspection->settings);
        is_good = inspection->config || inspection_fail(inspection, "out of memory");
    }
    settings_fini(&recorded);
    json_decref(parsed);
    return is_good;
}

static bool check_version(struct replay *replay, struct jvalue capture) {
    double version = jvalue_number(jvalue_get(capture, "version"));
    if (version > CAPTURE_VERSION) {
        return inspection_fail(replay->inspection,
                               "this capture has version %g, and agui-proxy %s reads up to version "
                               "%d; use a newer release",
                               version, agui_version(), CAPTURE_VERSION);
    }
    return version == CAPTURE_VERSION || fail_at(replay, "version");
}

static bool replay_text(struct replay *replay, struct slice text) {
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.status != SCAN_OK) {
        text.size = scan.error_offset;
        return inspection_fail(replay->inspection,
                               "line %" PRId64 ": this capture is cut short or not valid JSON",
                               1 + count_line_ends(text));
    }
    if (scan.invalid_utf8) {
        return inspection_fail(replay->inspection, "this capture is not UTF-8; save it as UTF-8");
    }
    struct jvalue capture = scan.value;
    replay->counted_to = text.data;
    return check_version(replay, capture) && configure(replay, jvalue_get(capture, "settings")) &&
           inspection_begin(replay->inspection, AGUI_SOURCE_TRAFFIC,
                            (struct presentation){.lines_before = 1, .has_fixed_line = true}) &&
           replay_messages(replay, jvalue_get(capture, "request"),
                           jvalue_get(capture, "response")) &&
           replay_ending(replay, capture);
}

bool forms_is_capture(struct jvalue first_value, struct slice start) {
    if (jvalue_exists(first_value)) {
        return jvalue_is(jvalue_get(first_value, "format"), CAPTURE_FORMAT);
    }
    const struct slice name = SLICE("\"" CAPTURE_FORMAT "\"");
    const char *found = memmem(start.data, start.size, name.data, name.size);
    struct slice before = slice_trim(slice_between(start.data, found ? found : start.data));
    before.size -= slice_ends_with(before, SLICE(":"));
    return slice_ends_with(slice_trim(before), SLICE("\"format\""));
}

bool read_capture(struct input *input) {
    struct inspection *inspection = input->inspection;
    if (inspection->request.size) {
        return inspection_fail(inspection, "a capture has its own request; leave out --request");
    }
    struct slice text = input_peek_at_least(input, (size_t)MAX_FILE_BYTES + 1);
    if (text.size > MAX_FILE_BYTES) {
        return inspection_fail(inspection, "this is larger than any capture");
    }
    struct buffer empty = buffer_with_limit(SIZE_MAX);
    struct replay replay = {.inspection = inspection, .bytes = empty, .scratch = empty};
    for (size_t i = 0; i < MAX_HEAD_TEXTS; i++) {
        replay.texts[i] = empty;
    }
    bool is_done = replay_text(&replay, text);
    for (size_t i = 0; i < MAX_HEAD_TEXTS; i++) {
        buffer_fini(&replay.texts[i]);
    }
    buffer_fini(&replay.bytes);
    buffer_fini(&replay.scratch);
    return is_done;
}
