#include "proxy/cmd/check/endpoint.h"

#include "proxy/cmd/check/head.h"
#include "proxy/cmd/check/probe.h"
#include "proxy/http/new_multi.h"
#include "proxy/system/proxy_delay.h"

/* The body of an error matters only for its first event, and may never end. */
enum { ERROR_BODY_WAIT = SECOND };

struct endpoint {
    struct inspection *inspection;
    CURL *easy;
    CURLM *multi;
    struct response_head head;
    const char *head_fault;
    agui_time deadline;
    struct stall_clock stalls;
    struct proxy_delay proxy_delay;
    char error[CURL_ERROR_SIZE];
};

/* A blocked standard output, or a suspended process, is no silence of the agent's. */
static agui_time settle_clock(struct endpoint *endpoint) {
    agui_time now = clock_now();
    agui_validator_own_time(endpoint->inspection->validator,
                            proxy_delay_settle(&endpoint->proxy_delay, &endpoint->stalls, now));
    return now;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the type. */
static int on_connected(void *user, char *remote, char *local, int remote_port, int local_port) {
    struct endpoint *endpoint = user;
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    /* Setting up TLS can take as long as a stall, but nothing has been asked of the agent yet. */
    agui_time now = clock_now();
    proxy_delay_settle(&endpoint->proxy_delay, &endpoint->stalls, now);
    agui_validator_request_end(endpoint->inspection->validator, now);
    return CURL_PREREQFUNC_OK;
}

static size_t on_head_line(const char *line, size_t unit, size_t size, void *user) {
    struct endpoint *endpoint = user;
    (void)unit;
    if (endpoint->head.is_complete) {
        return size;
    }
    endpoint->head_fault = response_head_add_line(&endpoint->head, (struct slice){line, size});
    if (endpoint->head.is_complete) {
        agui_time now = settle_clock(endpoint);
        struct step head = head_as_step(&endpoint->head);
        head.time = now;
        inspection_take(endpoint->inspection, &head);
        if (!status_is_success(endpoint->head.status) &&
            now + ERROR_BODY_WAIT < endpoint->deadline) {
            endpoint->deadline = now + ERROR_BODY_WAIT;
        }
    }
    return endpoint->head_fault ? CURL_WRITEFUNC_ERROR : size;
}

static size_t on_body(const char *bytes, size_t unit, size_t size, void *user) {
    struct endpoint *endpoint = user;
    (void)unit;
    agui_validator_feed(endpoint->inspection->validator, bytes, size, settle_clock(endpoint));
    return size;
}

static bool configure(struct endpoint *endpoint, const struct probe *probe, const char *url) {
    const struct settings *settings = endpoint->inspection->settings;
    const struct buffer *body = &endpoint->inspection->request;
    CURL *easy = endpoint->easy;
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(settings->connect_timeout / MILLISECOND));
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, probe->lines);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body->data);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, endpoint->error);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, endpoint);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_head_line);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, endpoint);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, endpoint);
    const char *ca_file = settings->upstream_ca_file;
    return curl_easy_setopt(easy, CURLOPT_URL, url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK &&
           (!ca_file || (curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) == CURLE_OK &&
                         curl_easy_setopt(easy, CURLOPT_CAPATH, NULL) == CURLE_OK)) &&
           curl_multi_add_handle(endpoint->multi, easy) == CURLM_OK;
}

static void wait_for_input(struct endpoint *endpoint, agui_time now) {
    const struct settings *settings = endpoint->inspection->settings;
    agui_time wait = settings->keepalive_window / 4;
    wait = wait < settings->stall_window / 4 ? wait : settings->stall_window / 4;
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
    endpoint->stalls.beat_at = endpoint->proxy_delay.settled_at = now;
    for (int running = 0; curl_multi_perform(endpoint->multi, &running) == CURLM_OK;) {
        const CURLMsg *done = curl_multi_info_read(endpoint->multi, &(int){0});
        if (done) {
            return done->data.result;
        }
        now = settle_clock(endpoint);
        agui_validator_tick(endpoint->inspection->validator, now);
        if (now >= endpoint->deadline) {
            endpoint->inspection->presentation.has_timed_out = true;
            return CURLE_OPERATION_TIMEDOUT;
        }
        wait_for_input(endpoint, now);
    }
    inspection_fail(endpoint->inspection, "libcurl failed");
    return CURLE_FAILED_INIT;
}

static bool conclude(struct endpoint *endpoint, CURLcode result) {
    struct inspection *inspection = endpoint->inspection;
    if (endpoint->head.is_complete) {
        /* AGUI508 may be switched off, and under the 0.x profile it needs an open run. */
        if (inspection->presentation.has_timed_out && status_is_success(endpoint->head.status)) {
            inspection_note_unchecked(inspection, "whatever would have come after the --timeout");
        }
        return head_end_target(inspection, &endpoint->head,
                               result == CURLE_OK ? AGUI_ENDING_COMPLETE : AGUI_ENDING_BROKEN,
                               settle_clock(endpoint));
    }
    if (endpoint->head_fault) {
        return inspection_fail(inspection, "cannot read the response: %s", endpoint->head_fault);
    }
    if (inspection->presentation.has_timed_out) {
        return inspection_fail(inspection, "no response within the --timeout of %g s",
                               (double)inspection->settings->timeout / SECOND);
    }
    const char *cause = result == CURLE_OK   ? "the connection closed inside the head"
                        : endpoint->error[0] ? endpoint->error
                                             : curl_easy_strerror(result);
    return inspection_fail(inspection, "no response: %s", cause);
}

bool endpoint_inspect(struct inspection *inspection, const char *url) {
    struct endpoint endpoint = {.inspection = inspection,
                                .easy = curl_easy_init(),
                                .multi = new_multi_with_quick_exit(),
                                .head = head_new()};
    struct probe probe;
    bool is_done = false;
    if (!probe_init(&probe, inspection) || !endpoint.easy || !endpoint.multi ||
        !configure(&endpoint, &probe, url)) {
        inspection_fail(inspection, "cannot prepare the request");
    } else if (inspection_begin(inspection, AGUI_SOURCE_ENDPOINT, (struct presentation){0})) {
        probe_give(&probe, inspection, url);
        is_done = conclude(&endpoint, transfer(&endpoint));
    }
    curl_easy_cleanup(endpoint.easy);
    curl_multi_cleanup(endpoint.multi);
    probe_fini(&probe);
    fields_fini(&endpoint.head.fields);
    return is_done;
}
