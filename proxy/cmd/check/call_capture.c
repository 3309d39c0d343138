#include "proxy/cmd/check/call_capture.h"

#include "core/host/uuid.h"
#include "core/settings/overrides.h"
#include "proxy/cmd/common/command.h"
#include "proxy/record/capture_text.h"
#include "proxy/record/labels.h"
#include "proxy/record/verdict.h"
#include "proxy/sinks/captures/folder.h"
#include "proxy/system/clock.h"

bool call_capture_init(struct call_capture *capture, struct inspection *inspection) {
    const struct settings *settings = settings_around(inspection->settings);
    *capture = (struct call_capture){.budget = {settings->capture_max_bytes, SIZE_MAX, 0}};
    if (!settings->capture_folder) {
        return true;
    }
    const char *fault = folder_prepare(settings->capture_folder);
    if (fault) {
        return inspection_fail(inspection, "--capture: cannot use %s: %s", settings->capture_folder,
                               fault);
    }
    capture->transcriber = transcriber_new(&capture->budget, clock_now());
    return capture->transcriber || inspection_fail(inspection, "out of memory");
}

void call_capture_fini(struct call_capture *capture) {
    transcriber_free(capture->transcriber);
}

void call_capture_add(struct call_capture *capture, const struct step *step, bool is_kept) {
    if (capture->transcriber) {
        capture->transcriber->proxy_delay += step->proxy_delay;
        if (is_kept) {
            transcriber_add(capture->transcriber, *step);
        }
    }
}

static enum capture_result write_text(struct transcriber *transcriber,
                                      const struct inspection *inspection, const char *error,
                                      struct buffer *out) {
    struct step_walk head = {.next = transcriber->capture.transcript.first};
    if (transcriber->result != CAPTURE_WHOLE || !step_walk_next(&head)) {
        return transcriber->result;
    }
    json_t *settings = overrides_describe(inspection->settings, NULL);
    transcriber->settings = json_dumps(settings, CAPTURE_JSON_FLAGS);
    json_decref(settings);
    struct buffer path = buffer_with_limit(SIZE_MAX);
    append_printable(&path, slice_of(head.step.target), MAX_LABEL_BYTES);
    struct uuid id = uuid_random(&SYSTEM_HOST);
    struct record record = {
        .state = {.route = path.data, .summary = *agui_validator_summary(inspection->validator)},
        .request_id = inspection->presentation.origin ? inspection->presentation.origin : id.text,
        .method = head.step.method,
        .path = path.data,
        .error = (char *)error,
    };
    enum capture_result result = transcriber->settings && path.status == BUFFER_OK
                                     ? record_write_capture(&record, transcriber, out)
                                     : CAPTURE_NO_MEMORY;
    buffer_fini(&path);
    return result;
}

void call_capture_save(struct call_capture *capture, struct inspection *inspection,
                       const char *error) {
    if (!capture->transcriber || !has_problem(agui_validator_summary(inspection->validator))) {
        return;
    }
    const struct settings *settings = settings_around(inspection->settings);
    struct buffer text = buffer_with_limit(settings->capture_max_bytes);
    char name[CAPTURE_NAME_BYTES];
    enum capture_result result = write_text(capture->transcriber, inspection, error, &text);
    int failure = capture_exists(result) ? folder_add(settings->capture_folder, buffer_slice(&text),
                                                      settings->capture_max_files, name)
                                         : 0;
    fflush(stdout);
    if (failure || !capture_exists(result)) {
        command_warn("--capture: nothing was saved: %s",
                     failure                       ? strerror(failure)
                     : result == CAPTURE_TOO_LARGE ? "the request outgrew --capture-max-bytes"
                                                   : "out of memory");
    } else {
        command_tell("saved", "%s/%s%s", settings->capture_folder, name,
                     result == CAPTURE_CUT ? ", cut short at --capture-max-bytes" : "");
    }
    buffer_fini(&text);
}
