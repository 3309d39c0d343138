#include "proxy/cmd/check/probe.h"

#include "core/command/call.h"
#include "core/readers/given_headers.h"
#include "core/readers/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* A page cannot set these, or may without asking. */
static bool needs_no_preflight(struct field field) {
    return http_list_has("accept,accept-language,content-language,cookie,host,origin,referer,"
                         "user-agent",
                         field.name);
}

/* A preflight names the run's headers, in lower case, and carries none of their values. */
static void turn_into_preflight(struct fields *fields) {
    struct fields asking = fields_with_limit(SIZE_MAX);
    struct buffer names = buffer_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (!needs_no_preflight(field)) {
            buffer_append(&names, names.size ? SLICE(",") : NO_SLICE);
            buffer_append(&names, slice_of(field.name));
        } else if (!field_is(field, "Cookie") && !field_is(field, "Accept")) {
            fields_add(&asking, slice_of(field.name), slice_of(field.value));
        }
    }
    for (size_t i = 0; i < names.size; i++) {
        names.data[i] = (char)tolower((unsigned char)names.data[i]);
    }
    fields_add(&asking, SLICE("Access-Control-Request-Method"), SLICE("POST"));
    fields_add(&asking, SLICE("Access-Control-Request-Headers"), buffer_slice(&names));
    if (names.status || fields->bytes.status) {
        asking.bytes.status = BUFFER_NO_MEMORY;
    }
    buffer_fini(&names);
    fields_fini(fields);
    *fields = asking;
}

/* Any other header may be a credential, whatever its name. */
static void keep_media_types(struct fields *fields) {
    struct fields kept = fields_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (field_is(field, "Accept") || field_is(field, "Content-Type")) {
            fields_add(&kept, slice_of(field.name), slice_of(field.value));
        }
    }
    if (fields->bytes.status) {
        kept.bytes.status = BUFFER_NO_MEMORY;
    }
    fields_fini(fields);
    *fields = kept;
}

static void gather_fields(struct fields *fields, const struct call *call,
                          const struct text_list *headers, bool has_left_origin) {
    /* A scenario asks for what the official client does. */
    given_headers_add(fields, headers, call->name ? "text/event-stream" : CHECK_ACCEPT);
    if (has_left_origin) {
        keep_media_types(fields);
    }
    if (!call->body.data) {
        turn_into_preflight(fields);
    }
    add_default_header(fields, "User-Agent",
                       call->page_origin ? "Mozilla/5.0 agui-proxy" : "agui-proxy");
    if (call->page_origin) {
        add_default_header(fields, "Origin", call->page_origin);
        add_default_header(fields, "Sec-Fetch-Mode", "cors");
        add_default_header(fields, "Sec-Fetch-Site", "cross-site");
    }
}

bool probe_init(struct probe *probe, const struct call *call, const struct text_list *headers,
                const struct redirects *redirects) {
    const char *url = redirects->url ? redirects->url : call->url;
    /* "Expect:" keeps libcurl from waiting for a 100 before a large body. */
    *probe = (struct probe){url, url_copy_path(url), fields_with_limit(SIZE_MAX),
                            curl_slist_append(NULL, "Expect:")};
    gather_fields(&probe->fields, call, headers, redirects->has_left_origin);
    bool is_whole = probe->path && probe->lines && probe->fields.bytes.status == BUFFER_OK;
    for (struct field field = {0}; is_whole && fields_next(&probe->fields, &field);) {
        char *line = NULL;
        /* libcurl drops "Name:", and sends "Name;" as an empty header. */
        if (asprintf(&line, "%s%s%s", field.name, *field.value ? ": " : ";", field.value) < 0) {
            return false;
        }
        is_whole = curl_slist_append(probe->lines, line);
        free(line);
    }
    return is_whole;
}

void probe_fini(struct probe *probe) {
    free(probe->path);
    fields_fini(&probe->fields);
    curl_slist_free_all(probe->lines);
}
