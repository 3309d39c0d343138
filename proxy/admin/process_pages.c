#include "proxy/admin/process_pages.h"

#include "core/base/slice.h"
#include "proxy/sinks/log/log.h"
#include "proxy/sinks/metrics/metrics.h"
#include "proxy/sinks/report.h"

static struct answer print_metrics(const struct request *request) {
    const struct sinks *sinks = request->sinks;
    metrics_print(sinks_find(sinks, &metrics_sink), log_dropped(sinks_find(sinks, &log_sink)),
                  request->out);
    return (struct answer){MHD_HTTP_OK, .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

static struct answer print_health(const struct request *request) {
    return answer_text(request, MHD_HTTP_OK, "ok\n");
}

static struct answer print_readiness(const struct request *request) {
    return request->is_ready ? answer_text(request, MHD_HTTP_OK, "ready\n")
                             : answer_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "not ready\n");
}

static struct answer print_report(const struct request *request) {
    static const struct {
        const char *name;
        agui_format format;
        const char *content_type;
    } formats[] = {{"json", AGUI_FORMAT_JSON, JSON_TYPE},
                   {"sarif", AGUI_FORMAT_SARIF, "application/sarif+json"},
                   {"junit", AGUI_FORMAT_JUNIT, "application/xml"}};
    const struct report_state *state = sinks_find(request->sinks, &report_sink);
    const char *name =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "format");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0) {
            char *text = agui_report_render(state->report, formats[i].format, false);
            unsigned status = text ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
            fputs(text ? text : "", request->out);
            agui_string_free(text);
            return (struct answer){status, .content_type = formats[i].content_type};
        }
    }
    return answer_text(request, MHD_HTTP_BAD_REQUEST,
                       "The format of a report is json, sarif or junit.\n");
}

const struct page process_pages[] = {
    {"/metrics", print_metrics, PAGE_PROBE},
    {"/healthz", print_health, PAGE_PROBE},
    {"/readyz", print_readiness, PAGE_PROBE},
    {"/report", print_report, PAGE_GUARDED},
    {0},
};
