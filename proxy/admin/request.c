#include "proxy/admin/request.h"

#include "core/json/build.h"

#include <stdarg.h>
#include <stdlib.h>

enum {
    SMALL_ANSWER_BYTES = 512 * 1024,
    MAX_UNSENT_BYTES = 64 * 1024 * 1024, /* or one answer alone, however large */
    ERROR_BYTES = 1024,
};

/* The page runs its own scripts and styles, talks to its own origin, and can do nothing else. */
#define SECURITY_POLICY                                                                            \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'; trusted-types 'none'"

static void drop_body(struct request *request) {
    free(request->body);
    request->body = NULL;
    request->size = 0;
}

static void print_with(struct request *request, print_fn *print) {
    request->answer.status = MHD_HTTP_SERVICE_UNAVAILABLE;
    request->out = open_memstream(&request->body, &request->size);
    if (request->out) {
        request->answer = print(request);
        bool is_whole = !ferror(request->out);
        if (fclose(request->out) != 0 || !is_whole) {
            drop_body(request);
        }
    }
}

static bool charge(struct request *request) {
    size_t of_others = atomic_fetch_add(request->unsent_bytes, request->size);
    if (of_others && of_others + request->size > MAX_UNSENT_BYTES) {
        *request->unsent_bytes -= request->size;
        return false;
    }
    request->charged_bytes = request->size;
    return true;
}

static struct answer print_crowded(const struct request *request) {
    return answer_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                        "Too many large answers are waiting to be read. Try again shortly.");
}

void request_print(struct request *request, print_fn *print) {
    print_with(request, print);
    if (request->page->kind != PAGE_PROBE && request->size > SMALL_ANSWER_BYTES &&
        !charge(request)) {
        drop_body(request);
        print_with(request, print_crowded);
    }
}

static void add_headers(struct MHD_Response *response, const struct answer *answer) {
    MHD_add_response_header(response, "Content-Type", answer->content_type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", SECURITY_POLICY);
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    if (answer->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    }
    if (answer->status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, "WWW-Authenticate",
                                "Basic realm=\"agui-proxy\", charset=\"UTF-8\"");
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"agui-proxy\"");
    }
    if (answer->file_name[0]) {
        char value[sizeof answer->file_name + 32];
        snprintf(value, sizeof value, "attachment; filename=\"%s\"", answer->file_name);
        MHD_add_response_header(response, "Content-Disposition", value);
    }
}

enum MHD_Result request_send(const struct request *request) {
    struct MHD_Response *response =
        request->body
            ? MHD_create_response_from_buffer(request->size, request->body, MHD_RESPMEM_PERSISTENT)
            : NULL;
    if (!response) {
        return MHD_NO;
    }
    add_headers(response, &request->answer);
    enum MHD_Result result =
        MHD_queue_response(request->connection, request->answer.status, response);
    MHD_destroy_response(response);
    return result;
}

void request_free(struct request *request) {
    if (request) {
        *request->unsent_bytes -= request->charged_bytes;
        free(request->body);
        free(request);
    }
}

const char *request_argument(const struct request *request, const char *name) {
    const char *value =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? value : NULL;
}

bool request_number(const struct request *request, const char *name, int64_t lowest,
                    int64_t *number) {
    const char *text = request_argument(request, name);
    if (!text) {
        return true;
    }
    const char *digits = text + (*text == '-');
    *number = strtoll(text, NULL, 10);
    return *digits && !digits[strspn(digits, "0123456789")] && *number >= lowest;
}

bool request_switch(const struct request *request, const char *name, bool *is_on) {
    const char *text = request_argument(request, name);
    *is_on = slice_is(slice_of(text), "true");
    return !text || *is_on || strcmp(text, "false") == 0;
}

struct answer answer_text(const struct request *request, unsigned status, const char *text) {
    fputs(text, request->out);
    return (struct answer){status, .content_type = PLAIN_TEXT};
}

static struct answer print_json(const struct request *request, unsigned status, json_t *value) {
    size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    bool is_written = json_dumpf(value, request->out, flags) == 0;
    json_decref(value);
    fputc('\n', request->out);
    return (struct answer){is_written ? status : MHD_HTTP_SERVICE_UNAVAILABLE,
                           .content_type = JSON_TYPE};
}

struct answer answer_json(const struct request *request, json_t *value) {
    return value ? print_json(request, MHD_HTTP_OK, value)
                 : answer_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                                "The proxy has no memory for this answer.");
}

struct answer answer_error(const struct request *request, unsigned status, const char *format,
                           ...) {
    char sentence[ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    return print_json(request, status, object_with(json_object(), "error", text_to_json(sentence)));
}
