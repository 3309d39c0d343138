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

struct page {
    const char *path;
    const char *content_type;
    /* Returns the status. NULL for a route of the live page. */
    unsigned (*print)(const struct admin *admin, FILE *out);
};

static unsigned print_metrics(const struct admin *admin, FILE *out) {
    metrics_print(sinks_find(admin->sinks, &metrics_sink),
                  log_dropped(sinks_find(admin->sinks, &log_sink)), out);
    return MHD_HTTP_OK;
}

static unsigned print_health(const struct admin *admin, FILE *out) {
    (void)admin;
    fputs("ok\n", out);
    return MHD_HTTP_OK;
}

static unsigned print_readiness(const struct admin *admin, FILE *out) {
    bool is_ready = admin->is_ready;
    fputs(is_ready ? "ready\n" : "not ready\n", out);
    return is_ready ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

static unsigned print_report(const struct admin *admin, agui_format format, FILE *out) {
    const struct report_state *state = sinks_find(admin->sinks, &report_sink);
    char *text = agui_report_render(state->report, format, false);
    unsigned status = text ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    fputs(text ? text : "", out);
    agui_string_free(text);
    return status;
}

static unsigned print_json(const struct admin *admin, FILE *out) {
    return print_report(admin, AGUI_FORMAT_JSON, out);
}

static unsigned print_sarif(const struct admin *admin, FILE *out) {
    return print_report(admin, AGUI_FORMAT_SARIF, out);
}

static unsigned print_junit(const struct admin *admin, FILE *out) {
    return print_report(admin, AGUI_FORMAT_JUNIT, out);
}

static unsigned print_bad_format(const struct admin *admin, FILE *out) {
    (void)admin;
    fputs("The format of a report is json, sarif or junit.\n", out);
    return MHD_HTTP_BAD_REQUEST;
}

static struct page report_page(const char *format) {
    if (strcmp(format, "json") == 0) {
        return (struct page){"/report", "application/json", print_json};
    }
    if (strcmp(format, "sarif") == 0) {
        return (struct page){"/report", "application/sarif+json", print_sarif};
    }
    if (strcmp(format, "junit") == 0) {
        return (struct page){"/report", "application/xml", print_junit};
    }
    return (struct page){"/report", PLAIN_TEXT, print_bad_format};
}

static const struct page pages[] = {
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", print_metrics},
    {"/healthz", PLAIN_TEXT, print_health},
    {"/readyz", PLAIN_TEXT, print_readiness},
    {"/report", "application/json", print_json},
};

static unsigned print_not_found(const struct admin *admin, FILE *out) {
    (void)admin;
    fputs("This is the admin port of agui-proxy. It serves:\n  / (the live page)\n", out);
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        fprintf(out, "  %s\n", pages[i].path);
    }
    return MHD_HTTP_NOT_FOUND;
}

static unsigned print_bad_method(const struct admin *admin, FILE *out) {
    (void)admin;
    fputs("The admin port of agui-proxy takes GET and HEAD only.\n", out);
    return MHD_HTTP_METHOD_NOT_ALLOWED;
}

static unsigned print_bad_host(const struct admin *admin, FILE *out) {
    (void)admin;
    fputs("The admin port of agui-proxy does not answer under this host name. Use its IP address\n"
          "or localhost, or start the proxy with --admin-host NAME.\n",
          out);
    return MHD_HTTP_FORBIDDEN;
}

/* Scrapers and probes call under names that the operator does not choose. */
static bool takes_any_host(struct page page) {
    return page.print == print_metrics || page.print == print_health ||
           page.print == print_readiness;
}

static struct page find_page(const char *method, const char *path) {
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        return (struct page){path, PLAIN_TEXT, print_bad_method};
    }
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (strcmp(path, pages[i].path) == 0) {
            return pages[i];
        }
    }
    const char *live_type = live_route_type(path);
    return live_type ? (struct page){path, live_type, NULL}
                     : (struct page){path, PLAIN_TEXT, print_not_found};
}

static enum MHD_Result answer(const struct admin *admin, struct MHD_Connection *connection,
                              struct page page) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return MHD_NO;
    }
    unsigned status = page.print ? page.print(admin, out)
                                 : live_route_print(admin->sinks, page.path, connection, out);
    bool is_whole = !ferror(out);
    struct MHD_Response *response = NULL;
    if (fclose(out) == 0 && is_whole) {
        response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE);
    }
    if (!response) {
        free(text);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", page.content_type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", LIVE_SECURITY_POLICY);
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    }
    enum MHD_Result result = MHD_queue_response(connection, status, response);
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
    const struct admin *admin = user;
    struct page page = find_page(method, path);
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    if (!takes_any_host(page) && !host_is_trusted(host, admin->settings)) {
        return answer(admin, connection, (struct page){path, PLAIN_TEXT, print_bad_host});
    }
    const char *format = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "format");
    return answer(admin, connection,
                  page.print == print_json && format ? report_page(format) : page);
}

bool admin_start(struct admin *admin, int listener) {
    admin->port = admin_port_start(listener, on_request, admin);
    return admin->port != NULL;
}

void admin_stop(struct admin *admin) {
    admin_port_stop(admin->port);
    admin->port = NULL;
}
