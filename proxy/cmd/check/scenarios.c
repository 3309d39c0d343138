#include "proxy/cmd/check/scenarios.h"

#include "core/base/show.h"
#include "core/readers/given_headers.h"
#include "core/readers/head.h"
#include "proxy/cmd/check/endpoint.h"
#include "proxy/cmd/check/scenario_row.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/scenarios/frontend.h"
#include "proxy/record/verdict.h"
#include "proxy/system/clock.h"

#include <poll.h>

enum { NAME_BYTES = 320 };

/* What all scenarios share. */
struct stage {
    struct inspection *inspection;
    const char *url;
    json_t *example; /* from --request, or NULL */
    agui_threads *threads;
    bool *is_noted;  /* by rule; or NULL */
    bool has_answer; /* the agent has streamed at least once */
};

struct play {
    struct stage *stage;
    struct scenario scenario;
    struct frontend frontend;
    struct scenario_row row;
    size_t requests;
    char request_name[NAME_BYTES]; /* of the last, like `outcome` */
    agui_outcome outcome;
    bool client_has_failed;
};

static void on_finding(void *user, const agui_finding *finding, bool is_known) {
    struct play *play = user;
    scenario_row_add_finding(&play->row, finding, is_known);
    play->client_has_failed |= finding->breaks_client && finding->blames == AGUI_BLAME_AGENT;
}

/* Each habit of the agent is noted once. */
static bool is_noted_already(void *user, const agui_finding *finding) {
    bool *is_noted = ((struct play *)user)->stage->is_noted;
    if (!is_noted || !is_note_on_agent(finding)) {
        return false;
    }
    bool was_noted = is_noted[finding->rule->index];
    is_noted[finding->rule->index] = true;
    return was_noted;
}

static void on_payload(void *user, const char *type, struct slice json) {
    frontend_see_event(&((struct play *)user)->frontend, type, json);
}

/* A wrong URL or a missing token would fail every scenario alike. */
static bool is_out_of_reach(const struct reply *reply) {
    int status = reply->status;
    return reply->fault[0] && (status < 400 || status == 401 || (status >= 403 && status <= 405));
}

/* Each function from here on returns whether the scenario can go on. */

static bool send_call(struct play *play, struct call call, struct reply *reply) {
    snprintf(play->request_name, sizeof play->request_name, "%.256s, request %zu",
             play->scenario.name, ++play->requests);
    call.url = play->stage->url;
    call.name = play->request_name;
    call.page_origin = play->scenario.page_origin;
    struct inspection *inspection = play->stage->inspection;
    bool is_sent = endpoint_call(inspection, &call, reply);
    bool is_hopeless = is_sent && !play->stage->has_answer && is_out_of_reach(reply);
    return is_sent && (!is_hopeless || inspection_fail(inspection, "%s", reply->fault));
}

static bool is_same_origin(const struct play *play) {
    struct slice origin = given_header(&play->stage->inspection->settings->headers, "Origin");
    origin = origin.data ? origin : slice_of(play->scenario.page_origin);
    const char *url = play->stage->url;
    return strncasecmp(url, origin.data, origin.size) == 0 && strchr("/?#", url[origin.size]);
}

static bool ask_for_permission(struct play *play) {
    struct reply reply;
    if (is_same_origin(play)) {
        return scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED,
                                 "the page would have the agent's own origin; name another with "
                                 "--header \"Origin: URL\"");
    }
    if (!send_call(play, (struct call){0}, &reply)) {
        return false;
    }
    if (reply.fault[0]) {
        return scenario_row_stop(&play->row, AGUI_SCENARIO_SYMPTOM, "the preflight got %s",
                                 reply.fault);
    }
    /* With its symptom switched off, a refusal has not marked the row. */
    return play->row.result == AGUI_SCENARIO_PASSED &&
           (status_is_success(reply.status) ||
            scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED,
                              "the preflight got status %d", reply.status));
}

/* No rule objects to a refusal or to RUN_ERROR, but the user gets no answer. */
static bool stop_unanswered(struct play *play, const struct turn *turn, const struct reply *reply) {
    struct inspection *inspection = play->stage->inspection;
    bool is_run_error = !reply->fault[0];
    bool is_expected = turn->may_be_refused && (is_run_error || reply->status / 100 == 4);
    bool is_excused =
        is_expected || reply->status == 429 || (!is_run_error && status_is_success(reply->status));
    agui_scenario_result result = is_excused     ? AGUI_SCENARIO_NOT_EXERCISED
                                  : is_run_error ? AGUI_SCENARIO_WARNING
                                                 : AGUI_SCENARIO_FAILED;
    if (!is_expected) {
        inspection_note_unchecked(inspection, "the rest of the scenario");
    }
    return scenario_row_stop(&play->row, result, "request %zu: %s", play->requests,
                             is_run_error ? "the run ended in RUN_ERROR" : reply->fault);
}

static bool take_reply(struct play *play, const struct turn *turn, const struct reply *reply) {
    play->outcome = reply->outcome;
    play->stage->has_answer |= !reply->fault[0];
    if (reply->fault[0] || (reply->outcome == AGUI_OUTCOME_RUN_ERROR && !play->client_has_failed)) {
        return stop_unanswered(play, turn, reply);
    }
    const char *cause = play->client_has_failed                    ? "failed in the client"
                        : reply->outcome == AGUI_OUTCOME_TRUNCATED ? "was cut short"
                        : !reply->conversation                     ? "outgrew a limit of validation"
                                                                   : NULL;
    if (cause) {
        return scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED,
                                 "the run of request %zu %s", play->requests, cause);
    }
    frontend_take_conversation(&play->frontend, reply->conversation);
    return true;
}

static bool run(struct play *play, const struct turn *turn) {
    const struct core_settings *settings = play->stage->inspection->settings;
    struct buffer body = buffer_with_limit(settings->limits[AGUI_LIMIT_REQUEST_BYTES]);
    struct reply reply = {0};
    bool goes_on =
        frontend_write_request(&play->frontend, &body) ||
        scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED,
                          "request %zu would outgrow --max-request-bytes", play->requests + 1);
    struct call call = {.body = buffer_slice(&body),
                        .threads = play->stage->threads,
                        .should_leave = &play->frontend.should_leave};
    goes_on = goes_on && send_call(play, call, &reply) && take_reply(play, turn, &reply);
    agui_string_free(reply.conversation);
    buffer_fini(&body);
    return goes_on;
}

static bool answer_has(const struct play *play, const char *text) {
    struct slice answer = buffer_slice(&play->frontend.answer);
    return memmem(answer.data, answer.size, text, strlen(text));
}

/* Why the turn has not shown what it is for, or NULL. */
static const char *find_unmet_need(const struct play *play, const struct turn *turn) {
    const struct deeds *deeds = &play->frontend.deeds;
    if (deeds->frontend_calls < turn->needs.frontend_calls) {
        return deeds->frontend_calls ? "the agent called too few frontend tools at once"
                                     : "the agent called no frontend tool";
    }
    if (deeds->agent_calls < turn->needs.agent_calls) {
        return deeds->agent_calls ? "the agent called too few tools of its own"
                                  : "the agent called no tool of its own";
    }
    if (deeds->interrupts < turn->needs.interrupts) {
        return deeds->interrupts ? "too few interrupts came" : "no interrupt came";
    }
    if (turn->needed_text && !answer_has(play, turn->needed_text)) {
        return "the answer lacks the text that was asked for";
    }
    return turn->leaves_at && play->outcome != AGUI_OUTCOME_CLIENT_ABORT
               ? "the run ended before the client could leave"
               : NULL;
}

static bool judge_turn(struct play *play, const struct turn *turn) {
    for (size_t i = 0; i < json_array_size(turn->forbidden_texts); i++) {
        const char *text = json_string_value(json_array_get(turn->forbidden_texts, i));
        if (answer_has(play, text)) {
            return scenario_row_stop(&play->row, AGUI_SCENARIO_FAILED, "the answer has %s",
                                     show(slice_of(text)).text);
        }
    }
    const char *unmet = find_unmet_need(play, turn);
    return !unmet || scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED, "%s", unmet);
}

static bool take_turn(struct play *play, size_t index) {
    struct turn turn = scenario_turn(&play->scenario, index);
    inspection_pause(play->stage->inspection);
    poll(NULL, 0, (int)(turn.pause_seconds * SECOND / MILLISECOND));
    frontend_begin_turn(&play->frontend, &turn);
    for (size_t follow_ups = 0; run(play, &turn); follow_ups++) {
        if (!play->frontend.owes_follow_up || play->outcome == AGUI_OUTCOME_CLIENT_ABORT) {
            return judge_turn(play, &turn);
        }
        if (follow_ups == play->scenario.follow_ups) {
            return scenario_row_stop(&play->row, AGUI_SCENARIO_NOT_EXERCISED,
                                     "turn %zu needs more follow-ups than %zu", index + 1,
                                     follow_ups);
        }
    }
    return false;
}

static void play_scenario(struct stage *stage, json_t *json) {
    struct inspection *inspection = stage->inspection;
    struct play play = {.stage = stage, .scenario = scenario_of(json)};
    frontend_init(&play.frontend, &play.scenario, stage->example);
    inspection->watcher = (struct watcher){.user = &play,
                                           .on_payload = on_payload,
                                           .hides_finding = is_noted_already,
                                           .on_finding = on_finding};
    bool goes_on = !play.scenario.page_origin || ask_for_permission(&play);
    for (size_t i = 0; goes_on && i < json_array_size(play.scenario.turns); i++) {
        goes_on = take_turn(&play, i);
    }
    inspection->watcher = (struct watcher){0};
    inspection->presentation = (struct presentation){0};
    scenario_row_report(&play.row, play.scenario.name, inspection->report);
    frontend_fini(&play.frontend);
}

static void announce(json_t *selection) {
    size_t requests = 0;
    const char *name;
    json_t *json;
    json_object_foreach(selection, name, json) {
        struct scenario scenario = scenario_of(json);
        requests += scenario_most_requests(&scenario);
    }
    size_t count = json_object_size(selection);
    command_tell("sending", "at most %zu request%s, for %zu scenario%s", requests,
                 requests == 1 ? "" : "s", count, count == 1 ? "" : "s");
}

bool scenarios_play(struct inspection *inspection, json_t *selection, const char *url) {
    const struct buffer *request = &inspection->request;
    struct stage stage = {.inspection = inspection, .url = url};
    json_error_t syntax;
    if (request->size &&
        !(stage.example = json_loadb(request->data, request->size, JSON_ALLOW_NUL, &syntax))) {
        return inspection_fail(inspection, "--request: line %d: %s", syntax.line, syntax.text);
    }
    stage.threads = inspection_new_threads(inspection);
    stage.is_noted = calloc(agui_rule_count(), sizeof(bool));
    announce(selection);
    const char *name;
    json_t *json;
    json_object_foreach(selection, name, json) {
        if (!inspection->failure[0]) {
            play_scenario(&stage, json);
        }
    }
    free(stage.is_noted);
    agui_threads_free(stage.threads);
    json_decref(stage.example);
    return !inspection->failure[0];
}
