#include "proxy/relay/request.h"

#include <stdlib.h>

static bool has_control(const char *text, bool tab_is_allowed) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if ((*c < ' ' && !(tab_is_allowed && *c == '\t')) || *c == 0x7F) {
            return true;
        }
    }
    return false;
}

static const char *check_line(const struct request *request) {
    if (!http_is_token(slice_of(request->method)) || strcmp(request->method, "CONNECT") == 0) {
        return "the method is not one that a reverse proxy can forward";
    }
    const char *target = request->target;
    bool is_whole_server = strcmp(target, "*") == 0 && strcmp(request->method, "OPTIONS") == 0;
    if (!is_whole_server &&
        (target[0] != '/' || strpbrk(target, " #") || has_control(target, false))) {
        return "the target must begin with / and hold no space, control character or #";
    }
    return NULL;
}

static const char *check_fields(const struct request *request) {
    if (request->field_fault) {
        return request->field_fault;
    }
    for (struct field field = {0}; fields_next(&request->fields, &field);) {
        if (!http_is_token(slice_of(field.name))) {
            return "a header's name is not a token";
        }
        if (has_control(field.value, true)) {
            return "a header's value holds a control character";
        }
    }
    size_t hosts = fields_count(&request->fields, "Host");
    if (hosts > 1 || (hosts == 0 && !request->is_http_1_0)) {
        return "the request must have exactly one Host header";
    }
    return NULL;
}

/* libmicrohttpd may accept these, though two parsers could disagree on where the body ends. */
static const char *check_framing(struct request *request) {
    const struct fields *fields = &request->fields;
    if (fields_count(fields, "Content-Length") + fields_count(fields, "Transfer-Encoding") > 1) {
        return "the request has more than one Content-Length or Transfer-Encoding header";
    }
    const char *coding = fields_get(fields, "Transfer-Encoding");
    if (coding) {
        request->body = BODY_CHUNKED;
        bool is_plain = strcasecmp(coding, "chunked") == 0 && !request->is_http_1_0;
        return is_plain ? NULL : "the only Transfer-Encoding accepted is chunked, in HTTP/1.1";
    }
    const char *length = fields_get(fields, "Content-Length");
    if (length) {
        request->body = BODY_COUNTED;
        request->body_size = http_parse_length(length);
        return request->body_size >= 0 ? NULL : "Content-Length is not a number";
    }
    return NULL;
}

/* An offer of HTTP/2 is declined: it would carry the runs past the validator. */
static bool wants_upgrade(const struct request *request) {
    const char *protocols = fields_get(&request->fields, "Upgrade");
    bool has_body = request->body == BODY_CHUNKED || request->body_size > 0;
    return protocols && !http_list_has(protocols, "h2c") && !has_body && !request->is_http_1_0 &&
           strcmp(request->method, "HEAD") != 0 &&
           fields_list_has(&request->fields, "Connection", "upgrade");
}

const char *request_check(struct request *request) {
    const char *fault = check_line(request);
    fault = fault ? fault : check_fields(request);
    fault = fault ? fault : check_framing(request);
    request->wants_upgrade = !fault && wants_upgrade(request);
    return fault;
}

static bool write_end_to_end(const struct request *request, struct buffer *out) {
    struct field_value connection = fields_value(&request->fields, "Connection");
    for (struct field field = {0}; fields_next(&request->fields, &field);) {
        /* libmicrohttpd has answered Expect. */
        bool is_handled = field_is(field, "Content-Length") || field_is(field, "Expect") ||
                          field_is(field, "Host") || field_is(field, "X-Forwarded-For");
        bool is_offer = request->wants_upgrade && field_is(field, "Upgrade");
        if (is_offer || !(is_handled || field_is_hop_by_hop(field, connection.text))) {
            field_write(out, field.name, field.value);
        }
    }
    free(connection.joined);
    return !connection.is_partial;
}

/* What a proxy further out has said of the scheme and the host stands. */
static bool write_forwarded(const struct fields *fields, const char *host,
                            const char *client_address, struct buffer *out) {
    struct field_value earlier = fields_value(fields, "X-Forwarded-For");
    buffer_append(out, SLICE("X-Forwarded-For: "));
    if (earlier.text && *earlier.text) {
        buffer_append(out, slice_of(earlier.text));
        buffer_append(out, SLICE(", "));
    }
    buffer_append(out, slice_of(client_address));
    buffer_append(out, SLICE("\r\n"));
    free(earlier.joined);
    if (!fields_get(fields, "X-Forwarded-Proto")) {
        field_write(out, "X-Forwarded-Proto", "http");
    }
    if (host && !fields_get(fields, "X-Forwarded-Host")) {
        field_write(out, "X-Forwarded-Host", host);
    }
    return !earlier.is_partial;
}

bool request_write_head(const struct request *request, const struct forwarding *forwarding,
                        struct buffer *out) {
    const char *host = fields_get(&request->fields, "Host");
    host = host && *host ? host : NULL;
    buffer_append(out, slice_of(request->method));
    buffer_append(out, SLICE(" "));
    buffer_append(out, slice_of(forwarding->target));
    buffer_append(out, SLICE(" HTTP/1.1\r\n"));
    field_write(out, "Host", host && !forwarding->rewrites_host ? host : forwarding->agent_host);
    if (!write_end_to_end(request, out) ||
        !write_forwarded(&request->fields, host, forwarding->client_address, out)) {
        return false;
    }
    fields_write_framing(out, request->body == BODY_CHUNKED,
                         request->body == BODY_COUNTED ? request->body_size : LENGTH_UNKNOWN);
    if (request->wants_upgrade) {
        field_write(out, "Connection", "Upgrade");
    }
    return buffer_append(out, SLICE("\r\n"));
}
