#include "proxy/cmd/check/endpoint.h"

#include "config/settings.h"
#include "core/command/call.h"
#include "core/readers/head.h"
#include "proxy/cmd/check/call_capture.h"
#include "proxy/cmd/check/probe.h"
#include "proxy/http/new_multi.h"
#include "proxy/record/verdict.h"
#include "proxy/system/proxy_delay.h"

#include <stdio.h>

/* The body of an error matters only for its first event, and may never end. */
enum { ERROR_BODY_WAIT = SECOND };

struct endpoint {
    struct inspection *inspection;
    const struct call *call;
    struct call_capture capture;
    struct redirects redirects;
    struct probe probe;
    CURL *easy;
    CURLM *multi;
    struct response_head head;
    const char *head_fault;
    const char *redirect_fault;
    bool is_redirected; /* by the head that has just come */
    bool has_left;
    agui_time deadline;
    struct stall_clock stalls;
    struct proxy_delay proxy_delay;
    char error[CURL_ERROR_SIZE];
};

static uint64_t count_findings(const struct endpoint *endpoint) {
    return findings_in(agui_validator_summary(endpoint->inspection->validator));
}

/* Judges a step that happens now, and returns that time. */
static agui_time take(struct endpoint *endpoint, struct step step) {
    step.time = clock_now();
    /* A blocked standard output, or a suspended process, is no silence of the agent's. */
    step.proxy_delay = proxy_delay_settle(&endpoint->proxy_delay, &endpoint->stalls, step.time);
    /* Setting up TLS can take as long as a stall, but nothing had been asked of the agent yet. */
    step.proxy_delay = step.kind <= STEP_REQUEST_END ? 0 : step.proxy_delay;
    uint64_t findings_before = count_findings(endpoint);
    inspection_take(endpoint->inspection, &step);
    call_capture_add(&endpoint->capture, &step,
                     step.kind != STEP_TICK || count_findings(endpoint) > findings_before);
    return step.time;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the type. */
static int on_connected(void *user, char *remote, char *local, int remote_port, int local_port) {
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    struct endpoint *endpoint = user;
    if (endpoint->redirects.count) {
        call_capture_add(&endpoint->capture, &(struct step){STEP_REQUEST_END, .time = clock_now()},
                         true);
    } else {
        take(endpoint, (struct step){.kind = STEP_REQUEST_END});
    }
    return CURL_PREREQFUNC_OK;
}

/* A browser follows none for a preflight. */
static bool accepts_redirect(struct endpoint *endpoint) {
    if (endpoint->call->body.data && status_keeps_request(endpoint->head.status)) {
        endpoint->redirect_fault = redirects_follow(&endpoint->redirects, endpoint->probe.url,
                                                    fields_get(&endpoint->head.fields, "Location"));
        endpoint->is_redirected = !endpoint->redirect_fault;
    }
    return endpoint->is_redirected;
}

static size_t on_head_line(const char *line, size_t unit, size_t size, void *user) {
    struct endpoint *endpoint = user;
    (void)unit;
    if (endpoint->head.is_complete) {
        return size;
    }
    endpoint->head_fault = response_head_add_line(&endpoint->head, (struct slice){line, size});
    if (endpoint->head.is_complete && accepts_redirect(endpoint)) {
        return CURL_WRITEFUNC_ERROR;
    }
    if (endpoint->head.is_complete) {
        agui_time now = take(endpoint, head_as_step(&endpoint->head));
        if (!status_is_success(endpoint->head.status) &&
            now + ERROR_BODY_WAIT < endpoint->deadline) {
            endpoint->deadline = now + ERROR_BODY_WAIT;
        }
        /* A browser reads only the head of a preflight's answer. */
        endpoint->has_left = !endpoint->call->body.data;
    }
    return endpoint->head_fault || endpoint->has_left ? CURL_WRITEFUNC_ERROR : size;
}

static size_t on_body(const char *bytes, size_t unit, size_t size, void *user) {
    struct endpoint *endpoint = user;
    (void)unit;
    take(endpoint, (struct step){STEP_RESPONSE_BODY, .bytes = {bytes, size}});
    endpoint->has_left = endpoint->call->should_leave && *endpoint->call->should_leave;
    return endpoint->has_left ? CURL_WRITEFUNC_ERROR : size;
}

static bool configure(struct endpoint *endpoint) {
    const struct settings *settings = settings_around(endpoint->inspection->settings);
    const struct call *call = endpoint->call;
    CURL *easy = endpoint->easy;
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(settings->connect_timeout / MILLISECOND));
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, endpoint->probe.lines);
    if (call->body.data) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->body.data);
    } else {
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, "OPTIONS");
    }
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, endpoint->error);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, endpoint);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_head_line);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, endpoint);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, endpoint);
    const char *ca_file = settings->upstream_ca_file;
    return curl_easy_setopt(easy, CURLOPT_URL, endpoint->probe.url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK &&
           (!ca_file || (curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) == CURLE_OK &&
                         curl_easy_setopt(easy, CURLOPT_CAPATH, NULL) == CURLE_OK)) &&
           curl_multi_add_handle(endpoint->multi, easy) == CURLM_OK;
}

/* Call drop_request() whatever the result. */
static bool prepare_request(struct endpoint *endpoint) {
    struct inspection *inspection = endpoint->inspection;
    endpoint->easy = curl_easy_init();
    endpoint->head = head_new();
    endpoint->is_redirected = false;
    endpoint->error[0] = '\0';
    if (!probe_init(&endpoint->probe, endpoint->call, &inspection->settings->headers,
                    &endpoint->redirects) ||
        !endpoint->easy || !endpoint->multi || !configure(endpoint)) {
        return inspection_fail(inspection, "cannot prepare the request");
    }
    return call_capture_init(&endpoint->capture, inspection);
}

static void drop_request(struct endpoint *endpoint) {
    curl_easy_cleanup(endpoint->easy);
    call_capture_fini(&endpoint->capture);
    endpoint->capture = (struct call_capture){0};
    probe_fini(&endpoint->probe);
    fields_fini(&endpoint->head.fields);
}

static struct step request_head_of(const struct endpoint *endpoint) {
    return (struct step){
        STEP_REQUEST_HEAD, clock_now(), .bytes = buffer_slice(&endpoint->probe.fields.bytes),
        .method = endpoint->call->body.data ? "POST" : "OPTIONS", .target = endpoint->probe.path};
}

/* The validator goes on waiting for its response, as the client does. The capture starts over. */
static bool resend_request(struct endpoint *endpoint) {
    drop_request(endpoint);
    if (!prepare_request(endpoint)) {
        return false;
    }
    struct step head = request_head_of(endpoint);
    call_capture_add(&endpoint->capture, &head, true);
    call_capture_add(&endpoint->capture,
                     &(struct step){STEP_REQUEST_BODY, head.time, .bytes = endpoint->call->body},
                     true);
    return true;
}

static void wait_for_input(struct endpoint *endpoint, agui_time now) {
    const struct settings *settings = settings_around(endpoint->inspection->settings);
    agui_time wait = settings->core.keepalive_window / 4;
    wait = wait < settings->core.stall_window / 4 ? wait : settings->core.stall_window / 4;
    wait = wait < BEAT_INTERVAL ? wait : BEAT_INTERVAL;
    wait = wait < endpoint->deadline - now ? wait : endpoint->deadline - now;
    stall_clock_beat(&endpoint->stalls, now);
    inspection_pause(endpoint->inspection);
    curl_multi_poll(endpoint->multi, NULL, 0, (int)((wait + MILLISECOND - 1) / MILLISECOND), NULL);
}

static CURLcode transfer(struct endpoint *endpoint) {
    agui_time now = clock_now();
    agui_time timeout = endpoint->inspection->settings->timeout;
    endpoint->deadline = timeout ? now + timeout : INT64_MAX;
    for (int running = 0; curl_multi_perform(endpoint->multi, &running) == CURLM_OK;) {
        const CURLMsg *done = curl_multi_info_read(endpoint->multi, &(int){0});
        if (done && !endpoint->is_redirected) {
            return done->data.result;
        }
        if (done && !resend_request(endpoint)) {
            return CURLE_FAILED_INIT;
        }
        now = take(endpoint, (struct step){.kind = STEP_TICK});
        if (now >= endpoint->deadline) {
            endpoint->inspection->presentation.has_timed_out = true;
            return CURLE_OPERATION_TIMEDOUT;
        }
        wait_for_input(endpoint, now);
    }
    inspection_fail(endpoint->inspection, "libcurl failed");
    return CURLE_FAILED_INIT;
}

/* Why the connection failed, or NULL. */
static const char *find_transport_error(const struct endpoint *endpoint, CURLcode result) {
    return result == CURLE_OK || endpoint->has_left ? NULL
           : endpoint->error[0]                     ? endpoint->error
                                                    : curl_easy_strerror(result);
}

static void conclude(struct endpoint *endpoint, CURLcode code, struct reply *reply) {
    struct inspection *inspection = endpoint->inspection;
    reply->status = endpoint->head.is_complete ? endpoint->head.status : 0;
    struct call_result result = {reply->status, find_transport_error(endpoint, code),
                                 .is_run = endpoint->call->body.data,
                                 .has_left = endpoint->has_left};
    agui_ending ending = call_settle(inspection, result);
    agui_time now = take(endpoint, (struct step){STEP_END, .ending = ending});
    reply->outcome = agui_validator_summary(inspection->validator)->outcome;
    reply->conversation =
        agui_validator_conversation(inspection->validator, AGUI_FORMAT_JSON, false);
    call_capture_save(&endpoint->capture, inspection, result.error);
    call_explain(inspection, result, inspection_end(inspection, ending, now), reply->fault);
    if (!reply->status && endpoint->head_fault) {
        snprintf(reply->fault, FAILURE_BYTES, "cannot read the response: %s", endpoint->head_fault);
    }
    size_t used = strlen(reply->fault);
    if (endpoint->redirect_fault) {
        snprintf(reply->fault + used, FAILURE_BYTES - used, ", as %s", endpoint->redirect_fault);
    } else if (used && endpoint->redirects.count) {
        snprintf(reply->fault + used, FAILURE_BYTES - used, " (after a redirect)");
    }
}

static bool begin(struct endpoint *endpoint) {
    struct inspection *inspection = endpoint->inspection;
    const struct call *call = endpoint->call;
    if (!inspection_begin(inspection, call->body.data ? AGUI_SOURCE_ENDPOINT : AGUI_SOURCE_TRAFFIC,
                          (struct presentation){.origin = call->name})) {
        return false;
    }
    if (call->threads) {
        agui_validator_keep_conversation(inspection->validator);
        agui_validator_use_threads(inspection->validator, call->threads, clock_unix_ms());
    }
    endpoint->stalls.beat_at = endpoint->proxy_delay.settled_at = clock_now();
    take(endpoint, request_head_of(endpoint));
    if (call->body.data) {
        take(endpoint, (struct step){STEP_REQUEST_BODY, .bytes = call->body});
    }
    return true;
}

bool endpoint_call(struct inspection *inspection, const struct call *call, struct reply *reply) {
    struct endpoint endpoint = {
        .inspection = inspection, .call = call, .multi = new_multi_with_quick_exit()};
    *reply = (struct reply){0};
    if (prepare_request(&endpoint) && begin(&endpoint)) {
        conclude(&endpoint, transfer(&endpoint), reply);
    }
    drop_request(&endpoint);
    curl_multi_cleanup(endpoint.multi);
    redirects_fini(&endpoint.redirects);
    return !inspection->failure[0];
}
