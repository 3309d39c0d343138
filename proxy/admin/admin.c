#include "proxy/admin/admin.h"

#include "core/base/slice.h"
#include "proxy/admin/host.h"
#include "proxy/admin/live_routes.h"
#include "proxy/admin/port.h"
#include "proxy/sinks/log/log.h"
#include "proxy/sinks/metrics/metrics.h"
#include "proxy/sinks/report.h"

#include <microhttpd.h>
#include <stdlib.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"

/* What a request is answered with, other than the body. */
struct answer {
    unsigned status;
    const char *content_type;
};

struct query {
    const struct admin *admin;
    struct MHD_Connection *connection;
    FILE *out;
};

static struct answer say(const struct query *query, unsigned status, const char *text) {
    fputs(text, query->out);
    return (struct answer){status, PLAIN_TEXT};
}

static struct answer print_metrics(const struct query *query) {
    const struct sinks *sinks = query->admin->sinks;
    metrics_print(sinks_find(sinks, &metrics_sink), log_dropped(sinks_find(sinks, &log_sink)),
                  query->out);
    return (struct answer){MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8"};
}

static struct answer print_health(const struct query *query) {
    return say(query, MHD_HTTP_OK, "ok\n");
}

static struct answer print_readiness(const struct query *query) {
    return query->admin->is_ready ? say(query, MHD_HTTP_OK, "ready\n")
                                  : say(query, MHD_HTTP_SERVICE_UNAVAILABLE, "not ready\n");
}

static struct answer print_report(const struct query *query) {
    static const struct {
        const char *name;
        agui_format format;
        const char *content_type;
    } formats[] = {{"json", AGUI_FORMAT_JSON, "application/json"},
                   {"sarif", AGUI_FORMAT_SARIF, "application/sarif+json"},
                   {"junit", AGUI_FORMAT_JUNIT, "application/xml"}};
    const struct report_state *state = sinks_find(query->admin->sinks, &report_sink);
    const char *name =
        MHD_lookup_connection_value(query->connection, MHD_GET_ARGUMENT_KIND, "format");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0) {
            char *text = agui_report_render(state->report, formats[i].format, false);
            unsigned status = text ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
            fputs(text ? text : "", query->out);
            agui_string_free(text);
            return (struct answer){status, formats[i].content_type};
        }
    }
    return say(query, MHD_HTTP_BAD_REQUEST, "The format of a report is json, sarif or junit.\n");
}

static const struct page {
    const char *path;
    struct answer (*print)(const struct query *query);
    bool
        takes_any_host; /* scrapers and probes call under names that the operator does not choose */
} pages[] = {
    {"/metrics", print_metrics, true},
    {"/healthz", print_health, true},
    {"/readyz", print_readiness, true},
    {"/report", print_report, false},
};

static struct answer print_not_found(const struct query *query) {
    fputs("This is the admin port of agui-proxy. It serves:\n  / (the live page)\n", query->out);
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        fprintf(query->out, "  %s\n", pages[i].path);
    }
    return (struct answer){MHD_HTTP_NOT_FOUND, PLAIN_TEXT};
}

static struct answer print(const struct query *query, const char *method, const char *path) {
    bool is_read = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    const struct page *page = NULL;
    for (size_t i = 0; is_read && i < COUNT_OF(pages); i++) {
        page = strcmp(path, pages[i].path) == 0 ? &pages[i] : page;
    }
    const char *host = MHD_lookup_connection_value(query->connection, MHD_HEADER_KIND, "Host");
    if (!(page && page->takes_any_host) && !host_is_trusted(host, query->admin->settings)) {
        return say(query, MHD_HTTP_FORBIDDEN,
                   "The admin port of agui-proxy does not answer under this host name. Use its IP "
                   "address\nor localhost, or start the proxy with --admin-host NAME.\n");
    }
    if (!is_read) {
        return say(query, MHD_HTTP_METHOD_NOT_ALLOWED,
                   "The admin port of agui-proxy takes GET and HEAD only.\n");
    }
    const char *live_type = page ? NULL : live_route_type(path);
    if (live_type) {
        return (struct answer){
            live_route_print(query->admin->sinks, path, query->connection, query->out), live_type};
    }
    return page ? page->print(query) : print_not_found(query);
}

static enum MHD_Result respond(const struct admin *admin, struct MHD_Connection *connection,
                               const char *method, const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return MHD_NO;
    }
    struct answer answer = print(&(struct query){admin, connection, out}, method, path);
    bool is_whole = !ferror(out);
    struct MHD_Response *response = NULL;
    if (fclose(out) == 0 && is_whole) {
        response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE);
    }
    if (!response) {
        free(text);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", answer.content_type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", LIVE_SECURITY_POLICY);
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    if (answer.status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    }
    enum MHD_Result result = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **context) {
    (void)version, (void)body;
    /* An answer on the first call would close the connection, and none is taken during a body. */
    if (!*context || *body_size) {
        *context = user;
        *body_size = 0;
        return MHD_YES;
    }
    return respond(user, connection, method, path);
}

bool admin_start(struct admin *admin, int listener) {
    admin->port = admin_port_start(listener, on_request, admin);
    return admin->port != NULL;
}

void admin_stop(struct admin *admin) {
    admin_port_stop(admin->port);
    admin->port = NULL;
}
