#include "proxy/admin/recorded_answers.h"

#include "proxy/record/redaction.h"

#include <inttypes.h>

static struct answer fail(const struct question *question, const char *what, const char *cause) {
    const struct request *request = question->request;
    bool may_pass = *request->is_cancelled || strcmp(cause, RECORDED_NO_MEMORY) == 0;
    return answer_error(request,
                        may_pass ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_UNPROCESSABLE_CONTENT,
                        "The %s: %s.", what, cause);
}

static bool open_recorded(struct recorded *recorded, const struct question *question) {
    return recorded_read(recorded, question->capture, question->request->router,
                         question->request->is_cancelled);
}

struct answer answer_capture(const struct question *question) {
    struct answer answer = {MHD_HTTP_OK, .content_type = JSON_TYPE};
    snprintf(answer.file_name, sizeof answer.file_name, "capture-%" PRId64 "%s.json", question->id,
             question->is_redacted ? "-redacted" : "");
    struct buffer redacted = buffer_with_limit(SIZE_MAX);
    struct recorded recorded = {0};
    if (question->is_redacted && !(open_recorded(&recorded, question) &&
                                   redact_as_recorded(&recorded.capture, recorded.route->catalogs,
                                                      &redacted, recorded.error))) {
        answer = fail(question, "capture cannot be redacted", recorded.error);
    } else {
        struct slice text = question->is_redacted ? buffer_slice(&redacted) : question->capture;
        fwrite(text.data, 1, text.size, question->request->out);
    }
    recorded_fini(&recorded);
    buffer_fini(&redacted);
    return answer;
}

struct answer answer_conversation(const struct question *question) {
    const struct request *request = question->request;
    struct recorded recorded;
    int64_t event_count = AT_THE_END;
    char *text =
        open_recorded(&recorded, question)
            ? recorded_conversation(&recorded, question->view, question->event, &event_count)
            : NULL;
    struct answer answer = {MHD_HTTP_OK, .content_type = JSON_TYPE};
    if (text) {
        fputs(text, request->out);
    } else if (question->event != AT_THE_END && question->event >= event_count) {
        answer = answer_error(request, MHD_HTTP_BAD_REQUEST,
                              "There is no event %" PRId64 ": the capture has %" PRId64 "%s.",
                              question->event, event_count,
                              recorded.capture.response_is_cut ? ", and is cut short" : "");
    } else {
        answer = fail(question, "conversation cannot be shown", recorded.error);
    }
    agui_string_free(text);
    recorded_fini(&recorded);
    return answer;
}

struct answer answer_events(const struct question *question) {
    struct recorded recorded;
    json_t *events = open_recorded(&recorded, question)
                         ? recorded_events(&recorded, question->event, question->count)
                         : NULL;
    recorded_fini(&recorded);
    return events ? answer_json(question->request, events)
                  : fail(question, "events cannot be shown", recorded.error);
}

struct answer answer_request(const struct question *question) {
    struct recorded recorded;
    json_t *both = open_recorded(&recorded, question) ? recorded_request(&recorded) : NULL;
    recorded_fini(&recorded);
    return both ? answer_json(question->request, both)
                : fail(question, "request cannot be shown", recorded.error);
}
