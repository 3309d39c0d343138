#include "proxy/admin/admin.h"

#include "core/base/slice.h"
#include "proxy/admin/host.h"
#include "proxy/admin/live_routes.h"
#include "proxy/admin/page_files.h"
#include "proxy/admin/process_pages.h"
#include "proxy/admin/query_thread.h"
#include "proxy/sinks/history/history.h"

#include <stdlib.h>

static struct answer print_not_found(const struct request *request) {
    fputs("This is the admin port of agui-proxy. It serves:\n  / (the live page)\n", request->out);
    for (const struct page *page = process_pages; page->path; page++) {
        fprintf(request->out, "  %s\n", page->path);
    }
    return (struct answer){MHD_HTTP_NOT_FOUND, .content_type = PLAIN_TEXT};
}

static const struct page *find_page(const char *path) {
    static const struct page *const tables[] = {process_pages, live_routes};
    static const struct page not_found = {NULL, print_not_found, PAGE_GUARDED};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct page *page = tables[i]; page->path; page++) {
            if (strcmp(path, page->path) == 0) {
                return page;
            }
        }
    }
    const struct page *file = page_file_at(path);
    return file ? file : &not_found;
}

/* ---- Refusals ------------------------------------------------------------------------------- */

static struct answer refuse_host(const struct request *request) {
    return answer_text(request, MHD_HTTP_FORBIDDEN,
                       "The admin port of agui-proxy does not answer under this host name. Use its "
                       "IP address\nor localhost, or start the proxy with --admin-host NAME.\n");
}

static struct answer refuse_stranger(const struct request *request) {
    return answer_text(request, MHD_HTTP_UNAUTHORIZED,
                       "This needs the token of --admin-token-file: as a bearer token, or as the "
                       "password\nwith any user name.\n");
}

static struct answer refuse_method(const struct request *request) {
    return answer_text(request, MHD_HTTP_METHOD_NOT_ALLOWED,
                       "The admin port of agui-proxy takes GET and HEAD only.\n");
}

static struct answer refuse_prompts(const struct request *request) {
    return answer_error(request, MHD_HTTP_FORBIDDEN,
                        "Recorded exchanges hold prompts, and the admin port listens beyond "
                        "loopback. Start the proxy with --admin-token-file to read them.");
}

static struct answer refuse_query(const struct request *request) {
    return answer_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                        "Too many queries wait for the history, or the proxy is stopping.");
}

static struct answer refuse_history(const struct request *request) {
    return answer_error(request, MHD_HTTP_NOT_FOUND,
                        "The history is switched off by --live-exchanges 0.");
}

static const char *header(const struct request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

/* NULL if the request may have its page. The host comes first, so that a browser never asks for
 * the token under a stranger's name. */
static print_fn *find_refusal(const struct admin *admin, const struct request *request,
                              const char *method) {
    enum page_kind kind = request->page->kind;
    if (kind != PAGE_PROBE && !host_is_trusted(header(request, "Host"), admin->settings)) {
        return refuse_host;
    }
    if (kind != PAGE_PROBE && !access_is_granted(admin->access, header(request, "Authorization"))) {
        return refuse_stranger;
    }
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        return refuse_method;
    }
    if (kind >= PAGE_HISTORY && !sinks_find(admin->sinks, &history_sink)) {
        return refuse_history;
    }
    /* A history's file may hold them even though --record is off now. */
    return kind == PAGE_RECORDED && !access_protects_prompts(admin->access) ? refuse_prompts : NULL;
}

/* ---- Requests ------------------------------------------------------------------------------- */

static enum MHD_Result respond(struct admin *admin, struct request *request, const char *method) {
    print_fn *refusal = find_refusal(admin, request, method);
    if (refusal || request->page->kind < PAGE_HISTORY) {
        request_print(request, refusal ? refusal : request->page->print);
    } else if (!request->answer.status) {
        /* Once the query thread is done with it, libmicrohttpd calls again. */
        if (query_thread_take(admin->query_thread, request)) {
            return MHD_YES;
        }
        request_print(request, refuse_query);
    }
    return request_send(request);
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **context) {
    (void)version, (void)body;
    struct admin *admin = user;
    struct request *request = *context;
    /* An answer on the first call would close the connection, and none is taken during a body. */
    if (request && !*body_size) {
        return respond(admin, request, method);
    }
    *body_size = 0;
    if (!request && (request = *context = malloc(sizeof *request))) {
        *request = (struct request){.sinks = admin->sinks,
                                    .router = admin->router,
                                    .is_ready = admin->is_ready,
                                    .connection = connection,
                                    .path = path,
                                    .page = find_page(path),
                                    .unsent_bytes = &admin->unsent_bytes};
    }
    return request ? MHD_YES : MHD_NO;
}

static void on_completed(void *user, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode code) {
    (void)user, (void)connection, (void)code;
    request_free(*context);
    *context = NULL;
}

bool admin_start(struct admin *admin, int listener) {
    admin->port = admin_port_new(listener, on_request, on_completed, admin);
    admin->query_thread = admin->port ? query_thread_start(admin->port) : NULL;
    return admin->query_thread && admin_port_start(admin->port);
}

void admin_stop(struct admin *admin) {
    if (admin->query_thread) {
        query_thread_stop(admin->query_thread);
    }
    admin_port_free(admin->port);
    query_thread_free(admin->query_thread);
    admin->port = NULL;
    admin->query_thread = NULL;
}
