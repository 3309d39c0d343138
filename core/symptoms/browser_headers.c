#include "core/symptoms/browser_headers.h"

#include <stdlib.h>

enum { MAX_VALUE_BYTES = 4096 };

static const char *const names[HEADER_COUNT] = {
    [HEADER_ORIGIN] = "origin",
    [HEADER_HOST] = "host",
    [HEADER_FORWARDED_HOST] = "x-forwarded-host",
    [HEADER_FETCH_SITE] = "sec-fetch-site",
    [HEADER_FETCH_MODE] = "sec-fetch-mode",
    [HEADER_USER_AGENT] = "user-agent",
    [HEADER_ASKED_METHOD] = "access-control-request-method",
    [HEADER_ASKED_HEADERS] = "access-control-request-headers",
    [HEADER_COOKIE] = "cookie",
    [HEADER_FORWARDED] = "forwarded",
    [HEADER_FORWARDED_FOR] = "x-forwarded-for",
    [HEADER_REAL_IP] = "x-real-ip",
    [HEADER_VIA] = "via",
    [HEADER_ALLOW_ORIGIN] = "access-control-allow-origin",
    [HEADER_ALLOW_CREDENTIALS] = "access-control-allow-credentials",
    [HEADER_ALLOW_METHODS] = "access-control-allow-methods",
    [HEADER_ALLOW_HEADERS] = "access-control-allow-headers",
};

static enum browser_header header_named(const char *name) {
    enum browser_header header = 0;
    while (header < HEADER_COUNT &&
           ((*name | 0x20) != *names[header] || strcasecmp(name, names[header]) != 0)) {
        header++;
    }
    return header;
}

static agui_header_use use_of(enum browser_header header) {
    return header == HEADER_COUNT                            ? AGUI_HEADER_UNUSED
           : header >= HEADER_COOKIE && header <= HEADER_VIA ? AGUI_HEADER_PRESENCE
                                                             : AGUI_HEADER_VALUE;
}

agui_header_use agui_header_use_of(const char *name) {
    return use_of(header_named(name));
}

static bool make_values(struct browser_headers *headers, struct context *ctx) {
    if (!headers->values && account_adjust(&ctx->account, &headers->charged_bytes,
                                           HEADER_COUNT * sizeof *headers->values)) {
        headers->values = calloc(HEADER_COUNT, sizeof *headers->values);
    }
    return headers->values != NULL;
}

void browser_headers_add(struct browser_headers *headers, struct context *ctx, bool is_of_response,
                         const char *name, const char *value) {
    enum browser_header header = header_named(name);
    if (header == HEADER_COUNT || is_of_response != (header >= HEADER_ALLOW_ORIGIN)) {
        return;
    }
    if (!make_values(headers, ctx)) {
        headers->is_incomplete = true;
        return;
    }
    struct buffer *kept = &headers->values[header];
    bool is_repeated = has_header(headers, header);
    if (!is_repeated) {
        *kept = buffer_on_account(&ctx->account, MAX_VALUE_BYTES);
    }
    headers->present |= 1U << header;
    if (use_of(header) == AGUI_HEADER_VALUE) {
        buffer_append(kept, is_repeated ? SLICE(", ") : SLICE(""));
        buffer_append(kept, slice_trim(slice_of(value ? value : "")));
        headers->is_incomplete |= kept->status != BUFFER_OK;
    }
}

void browser_headers_fini(struct browser_headers *headers, struct context *ctx) {
    for (size_t i = 0; headers->values && i < HEADER_COUNT; i++) {
        buffer_fini(&headers->values[i]);
    }
    free(headers->values);
    headers->values = NULL;
    headers->present = 0;
    account_adjust(&ctx->account, &headers->charged_bytes, 0);
}
