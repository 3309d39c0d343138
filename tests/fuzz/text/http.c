/* What the relay and the admin port read of HTTP. */
#include "core/http/response_head.h"
#include "core/readers/url.h"
#include "proxy/admin/host.h"
#include "proxy/http/dot_segments.h"
#include "proxy/http/origin.h"
#include "proxy/http/response_writer.h"
#include "proxy/relay/head_preview.h"
#include "proxy/relay/request.h"
#include "text/parts.h"

#include <stdlib.h>

static enum body_state strip(struct slice body, struct cutter cutter, struct buffer *payload) {
    struct body_framing framing = body_framing_chunked();
    while (body.size) {
        struct slice piece = cutter_take(&cutter, &body);
        buffer_append(payload, body_framing_strip(&framing, (char *)piece.data, piece.size));
        copy_free(piece);
    }
    return framing.state;
}

void fuzz_chunked_body(struct slice input) {
    struct cutter cutter = cutter_of(take_byte(&input));
    struct buffer whole = buffer_with_limit(SIZE_MAX);
    struct buffer split = whole;
    struct buffer chunked = whole;
    REQUIRE(strip(input, (struct cutter){0}, &whole) == strip(input, cutter, &split));
    require_same(buffer_slice(&whole), buffer_slice(&split));

    for (struct slice rest = input; rest.size;) {
        struct slice chunk = cutter_take(&cutter, &rest);
        note(&chunked, "%zx\r\n", chunk.size);
        buffer_append(&chunked, chunk);
        buffer_append(&chunked, SLICE("\r\n"));
        copy_free(chunk);
    }
    buffer_append(&chunked, SLICE("0\r\n\r\n"));
    buffer_clear(&split);
    REQUIRE(strip(buffer_slice(&chunked), cutter, &split) == BODY_ENDED);
    require_same(input, buffer_slice(&split));
    buffer_fini(&whole);
    buffer_fini(&split);
    buffer_fini(&chunked);
}

/* Returns what follows the head. */
static struct slice read_head(struct response_head *head, struct slice text, struct cutter cutter) {
    head->fields = fields_with_limit(SIZE_MAX);
    struct buffer line = buffer_with_limit(SIZE_MAX);
    const char *fault = NULL;
    while (!fault && !head->is_complete && text.size) {
        struct slice uncut = text;
        struct slice piece = cutter_take(&cutter, &uncut);
        struct slice rest = piece;
        fault = response_head_take(head, &line, &rest);
        text = slice_after(text, piece.size - rest.size);
        copy_free(piece);
    }
    buffer_fini(&line);
    REQUIRE(!fault || !head->is_complete);
    return text;
}

/* The client must find the same end of the head, and of the body, as we did. */
void fuzz_response_head(struct slice input) {
    uint8_t option = take_byte(&input);
    struct response_head head = {.answers_head_request = option & 1,
                                 .max_bytes = 16 * (size_t)option};
    read_head(&head, input, cutter_of(option));
    if (head.is_complete) {
        struct buffer written = buffer_with_limit(SIZE_MAX);
        REQUIRE(response_head_write(&head, false, false, &written));
        struct response_head again = {.max_bytes = SIZE_MAX};
        REQUIRE(read_head(&again, buffer_slice(&written), (struct cutter){0}).size == 0 &&
                again.is_complete);
        REQUIRE(again.status == head.status && again.content_length == head.content_length);
        REQUIRE(!fields_get(&again.fields, "Transfer-Encoding"));
        REQUIRE(fields_count(&again.fields, "Content-Length") <= 1);
        fields_fini(&again.fields);
        buffer_fini(&written);
    }
    fields_fini(&head.fields);
}

/* No line of an accepted request may become two on its way to the agent. */
void fuzz_request_head(struct slice input) {
    struct head_preview preview = head_preview_of(input);
    REQUIRE(preview.size <= input.size && (preview.extent == HEAD_WHOLE || !preview.is_followed));
    char *method = take_text(&input);
    char *target = take_text(&input);
    struct request request = {
        .method = method, .target = target, .fields = fields_with_limit(SIZE_MAX)};
    while (input.data) {
        char *name = take_text(&input);
        char *value = take_text(&input);
        REQUIRE(fields_add(&request.fields, slice_of(name), slice_of(value)));
        free(name);
        free(value);
    }
    if (!request_check(&request)) {
        REQUIRE(!strpbrk(method, " \r\n") && !strpbrk(target, " \r\n"));
        struct buffer head = buffer_with_limit(SIZE_MAX);
        const struct forwarding forwarding = {target, "agent.test", false, "127.0.0.1"};
        REQUIRE(request_write_head(&request, &forwarding, &head));
        struct head_preview written = head_preview_of(buffer_slice(&head));
        REQUIRE(written.extent == HEAD_WHOLE && written.size == head.size && !written.fault);
        REQUIRE(written.body_size ==
                (request.body == BODY_CHUNKED ? LENGTH_UNKNOWN : request.body_size));
        buffer_fini(&head);
    }
    fields_fini(&request.fields);
    free(method);
    free(target);
}

static void check_origin(const struct origin *origin, const char *client_target) {
    const char *authority = origin->url + strlen(origin->is_tls ? "https://" : "http://");
    /* An IPv6 zone may hold anything. */
    REQUIRE(*authority == '[' || !strpbrk(authority, "/@?# \r\n"));
    char *target = origin_target(origin, client_target);
    REQUIRE(target && origin->path[0] == '/');
    REQUIRE(client_target[0] != '/' ||
            (slice_starts_with(slice_of(target), slice_of(origin->path)) &&
             slice_ends_with(slice_of(target), slice_of(client_target + 1))));
    free(target);
}

/* These only take text apart; nothing is resolved or connected to. */
void fuzz_url(struct slice input) {
    char *url = take_text(&input);
    char *client_target = take_text(&input);
    REQUIRE(target_has_dot_segment(client_target) || strchr(client_target, '?') ||
            !strstr(client_target, "/../"));
    struct origin origin;
    if (!origin_init(&origin, url)) {
        check_origin(&origin, client_target);
    }
    origin_fini(&origin);

    char *shown = url_without_secrets(url);
    REQUIRE(shown && !strpbrk(shown, "?#"));
    if (url_is_http(url)) {
        const char *authority = strstr(shown, "://") + strlen("://");
        REQUIRE(authority[strcspn(authority, "@/")] != '@');
        require_same(url_path(slice_of(url)), url_path(slice_of(shown)));
    }
    free(shown);
    free(url);
    free(client_target);
}

/* A trusted host is a name that we gave, or has no letter that could make it a stranger's name. */
void fuzz_host(struct slice input) {
    static const struct settings settings = {.admin.host = "admin.test"};
    char *header = take_text(&input);
    if (host_is_trusted(header, &settings)) {
        struct slice port = slice_of(header);
        struct slice name = slice_split(&port, ':');
        REQUIRE(slice_is_nocase(name, "localhost") || slice_is_nocase(name, "admin.test") ||
                !header[strspn(header,
                               *header == '[' ? "[]:.0123456789abcdefABCDEF" : ":.0123456789")]);
    }
    free(header);
}
