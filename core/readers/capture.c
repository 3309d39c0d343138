/* A capture from `serve`: its steps are judged again, with the times that they had. */
#include "core/base/iso8601.h"
#include "core/base/utf8.h"
#include "core/host/messages.h"
#include "core/json/scan.h"
#include "core/readers/readers.h"
#include "core/settings/catalogs.h"
#include "core/settings/overrides.h"
#include "core/settings/table.h"
#include "core/transcript/replay.h"

#define CUT "the capture has only the start of the response"

/* What the proxy counted; NaN where the capture does not say. */
struct counts {
    double errors;
    double warnings;
};

static struct counts counts_of(struct jvalue exchange) {
    return (struct counts){jvalue_number(jvalue_get(exchange, "errors")),
                           jvalue_number(jvalue_get(exchange, "warnings"))};
}

/* A start that passes says nothing of the faults for which the capture was made. */
static bool end_at_cut(struct inspection *inspection, struct counts counted, agui_time now) {
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    if (!inspection->viewer && !summary->errors &&
        (counted.errors > 0 || counted.warnings > (double)summary->warnings)) {
        return inspection_fail(inspection,
                               "this capture has only the start of the response, which does not "
                               "show the %.0f errors and %.0f warnings that the proxy counted; see "
                               "the log, and raise --capture-max-bytes or --capture-memory-bytes",
                               counted.errors, counted.warnings);
    }
    inspection_note_unchecked(inspection, CUT ", so findings past that point are missing");
    inspection_end(inspection, AGUI_ENDING_ABANDONED, now);
    return true;
}

static bool counts_differ(const struct inspection *inspection, struct counts counted) {
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    return counted.errors >= 0 && counted.warnings >= 0 &&
           (counted.errors != (double)summary->errors ||
            counted.warnings != (double)summary->warnings);
}

/* Most exchanges have no A2UI, so the report is partial only if the counts show a difference. The
 * mock plays a capture whatever its findings, and takes no catalogs. */
static void tell_of_lack(struct inspection *inspection, struct counts counted, const char *lack) {
    if (!*lack || inspection->settings->command == COMMAND_MOCK) {
        return;
    }
    if (!inspection->viewer && counts_differ(inspection, counted)) {
        inspection_note_unchecked(inspection, lack);
    } else {
        const char *file = inspection->file;
        host_warn(inspection->settings->host, "%s%s%s", file ? file : "", file ? ": " : "", lack);
    }
}

static void end_whole(struct inspection *inspection, struct counts counted, bool has_same_catalogs,
                      const struct step *end) {
    const agui_summary *summary = agui_validator_summary(inspection->validator);
    /* With other settings, other counts are no surprise. */
    if (has_same_catalogs && !overrides_has_any(inspection->settings) &&
        counts_differ(inspection, counted)) {
        const char *file = inspection->file;
        host_warn(inspection->settings->host,
                  "%s%sthe proxy counted %.0f errors and %.0f warnings here; findings that rest on "
                  "a thread's earlier exchanges do not replay, and releases may differ",
                  file ? file : "", file ? ": " : "", counted.errors, counted.warnings);
    }
    bool has_faults = summary->errors || summary->warnings || summary->symptoms;
    if (!inspection_end(inspection, end->ending, end->time) && !has_faults) {
        inspection_note_unchecked(inspection, "the response has no event stream that was judged");
    }
}

struct position {
    struct inspection *inspection;
    struct step step;
};

static bool move_to(void *user, const struct step *step) {
    struct position *position = user;
    position->step = *step;
    /* Findings point at the line of the read that showed them. */
    position->inspection->presentation.lines_before = step->line;
    const struct watcher *watcher = &position->inspection->watcher;
    if (watcher->on_step && step->kind != STEP_END) {
        watcher->on_step(watcher->user, step);
    }
    return true;
}

static bool judge(struct inspection *inspection, const struct capture *capture) {
    struct jvalue exchange =
        capture->exchange.data ? scan_json(capture->exchange, SCAN_MAX_DEPTH).value : NO_JVALUE;
    char route[MAX_LABEL_BYTES + 1];
    copy_as_utf8(route, sizeof route, JVALUE_PREFIX(jvalue_get(exchange, "route")));
    struct presentation presentation = {.route = *route ? route : NULL,
                                        .cut = capture->response_is_cut ? CUT : NULL,
                                        .has_fixed_line = true};
    iso8601_read(JVALUE_PREFIX(jvalue_get(exchange, "time")), &presentation.started_unix_us);
    if (!inspection_begin(inspection, AGUI_SOURCE_TRAFFIC, presentation)) {
        return false;
    }
    struct position last = {.inspection = inspection};
    capture_replay(capture, inspection->validator, move_to, &last);
    struct catalog_comparison catalogs =
        catalogs_compare(inspection->settings->catalogs, capture->settings);
    tell_of_lack(inspection, counts_of(exchange), catalogs.lack);
    if (capture->response_is_cut) {
        return end_at_cut(inspection, counts_of(exchange), last.step.time);
    }
    end_whole(inspection, counts_of(exchange), catalogs.is_same, &last.step);
    return true;
}

/* Puts the settings of `check` on top of the recorded ones. */
static bool configure(struct inspection *inspection, struct slice description) {
    char error[SETTINGS_ERROR_BYTES];
    agui_config_free(inspection->config);
    inspection->config =
        overrides_new_recorded(inspection->settings->host, description, inspection->settings,
                               inspection->settings->catalogs, error);
    return inspection->config || inspection_fail(inspection, "%s", error);
}

bool read_capture(struct input *input) {
    struct inspection *inspection = input->inspection;
    if (inspection->request.size) {
        return inspection_fail(inspection, "a capture has its own request; leave out --request");
    }
    struct slice text = input_peek_at_least(input, (size_t)CAPTURE_MAX_BYTES + 1);
    if (text.size > CAPTURE_MAX_BYTES) {
        return inspection_fail(inspection, "this is larger than any capture");
    }
    struct capture capture;
    char error[CAPTURE_ERROR_BYTES];
    bool is_done =
        (capture_read(&capture, text, error) || inspection_fail(inspection, "%s", error)) &&
        configure(inspection, capture.settings) && judge(inspection, &capture);
    transcript_clear(&capture.transcript);
    return is_done;
}
