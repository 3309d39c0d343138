#include "proxy/admin/live_routes.h"

#include "proxy/admin/filter.h"
#include "proxy/admin/recorded_answers.h"
#include "proxy/admin/rules_json.h"
#include "proxy/sinks/history/query.h"

enum { DEFAULT_EVENT_COUNT = 200 };

static struct history *history_of(const struct request *request) {
    return sinks_find(request->sinks, &history_sink);
}

static struct answer refuse(const struct request *request, const char *why) {
    return answer_error(request, MHD_HTTP_BAD_REQUEST, "%s", why);
}

static struct answer pass_on(const struct request *request, struct history_answer found) {
    if (found.json) {
        return answer_json(request, found.json);
    }
    return *found.fault
               ? answer_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", found.fault)
               : answer_error(request, MHD_HTTP_NOT_FOUND, "This exchange is not in the history.");
}

static bool read_id(const struct request *request, int64_t *id) {
    return request_argument(request, "id") && request_number(request, "id", 0, id);
}

static struct answer refuse_id(const struct request *request) {
    return refuse(request, "The id is a number from /live/exchanges.");
}

static struct answer list_exchanges(const struct request *request) {
    struct filter_query query;
    const char *fault = filter_read(&query, request);
    return fault ? refuse(request, fault)
                 : pass_on(request, history_list(history_of(request), &query.filter));
}

static struct answer show_exchange(const struct request *request) {
    int64_t id = 0;
    return read_id(request, &id) ? pass_on(request, history_exchange(history_of(request), id))
                                 : refuse_id(request);
}

static struct answer show_totals(const struct request *request) {
    return pass_on(request, history_totals(history_of(request)));
}

static struct answer show_rules(const struct request *request) {
    return answer_json(request, live_rules_json());
}

/* ---- A recorded exchange -------------------------------------------------------------------- */

static struct answer explain_unrecorded(const struct request *request, const json_t *summary) {
    return answer_error(
        request, MHD_HTTP_NOT_FOUND, "%s",
        json_is_true(json_object_get(summary, "open"))
            ? "This exchange is still open, so it is not recorded yet."
            : "This exchange was not recorded. --record keeps the request and the "
              "response of each problem, or of all runs, as far as the limits on captures allow.");
}

static struct answer ask(struct question *question, recorded_answer *answer_with) {
    const struct request *request = question->request;
    if (!read_id(request, &question->id)) {
        return refuse_id(request);
    }
    struct buffer text = buffer_with_limit(SIZE_MAX);
    struct history_answer found = history_capture(history_of(request), question->id, &text);
    question->capture = buffer_slice(&text);
    struct answer answer = !found.json ? pass_on(request, found)
                           : json_is_true(json_object_get(found.json, "recorded"))
                               ? answer_with(question)
                               : explain_unrecorded(request, found.json);
    json_decref(found.json);
    buffer_fini(&text);
    return answer;
}

static struct answer show_capture(const struct request *request) {
    struct question question = {.request = request};
    return request_switch(request, "redact", &question.is_redacted)
               ? ask(&question, answer_capture)
               : refuse(request, "The value of redact is true or false.");
}

static struct answer show_view(const struct request *request, enum conversation_view view) {
    struct question question = {request, .view = view, .event = AT_THE_END};
    return request_number(request, "event", -1, &question.event) &&
                   (question.event != AT_THE_END || !request_argument(request, "event"))
               ? ask(&question, answer_conversation)
               : refuse(request, "The event is an index from 0, or -1 for the request.");
}

static struct answer show_conversation(const struct request *request) {
    return show_view(request, VIEW_MESSAGES);
}

static struct answer show_surfaces(const struct request *request) {
    return show_view(request, VIEW_SURFACES);
}

static struct answer list_events(const struct request *request) {
    struct question question = {request, .count = DEFAULT_EVENT_COUNT};
    return request_number(request, "from", 0, &question.event) &&
                   request_number(request, "count", 0, &question.count)
               ? ask(&question, answer_events)
               : refuse(request, "Each of from and count is a whole number from 0.");
}

static struct answer show_request(const struct request *request) {
    return ask(&(struct question){.request = request}, answer_request);
}

const struct page live_routes[] = {
    {"/live/exchanges", list_exchanges, PAGE_HISTORY},
    {"/live/exchange", show_exchange, PAGE_HISTORY},
    {"/live/totals", show_totals, PAGE_HISTORY},
    {"/live/rules", show_rules, PAGE_GUARDED},
    {"/live/capture", show_capture, PAGE_RECORDED},
    {"/live/conversation", show_conversation, PAGE_RECORDED},
    {"/live/surfaces", show_surfaces, PAGE_RECORDED},
    {"/live/events", list_events, PAGE_RECORDED},
    {"/live/request", show_request, PAGE_RECORDED},
    {0},
};
