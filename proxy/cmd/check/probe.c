#include "proxy/cmd/check/probe.h"

#include "proxy/cmd/check/url.h"
#include "proxy/cmd/common/command.h"

#include <stdio.h>
#include <stdlib.h>

int probe_check_headers(const struct text_list *headers) {
    for (size_t i = 0; i < headers->count; i++) {
        struct slice value = slice_of(headers->items[i]);
        struct slice name = slice_trim(slice_split(&value, ':'));
        /* The text is not quoted, since it is likely to hold a credential. */
        if (!value.data || !http_is_token(name) || strpbrk(headers->items[i], "\r\n")) {
            return command_fail("--header: number %zu is not \"Name: value\" on one line", i + 1);
        }
    }
    return 0;
}

#define UUID_FORM "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"

struct uuid {
    char text[sizeof UUID_FORM];
};

/* Some agents take nothing but a UUID for an id. */
static struct uuid make_uuid(void) {
    struct uuid uuid = {UUID_FORM};
    for (char *digit = uuid.text; (digit = strchr(digit, 'x'));) {
        *digit = "0123456789abcdef"[arc4random_uniform(16)];
    }
    return uuid;
}

static bool make_up_run(struct buffer *request) {
    char json[512];
    snprintf(json, sizeof json,
             "{\"threadId\":\"%s\",\"runId\":\"%s\",\"state\":{},\"messages\":[{\"id\":\"%s\","
             "\"role\":\"user\",\"content\":\"Hello! Please answer in one sentence.\"}],"
             "\"tools\":[],\"context\":[],\"forwardedProps\":{}}",
             make_uuid().text, make_uuid().text, make_uuid().text);
    *request = buffer_with_limit(sizeof json);
    return buffer_append(request, slice_of(json));
}

static void gather_fields(struct fields *fields, const struct text_list *headers) {
    static const struct field defaults[] = {
        {"Content-Type", "application/json"},
        {"Accept", "text/event-stream, application/x-ndjson"},
        {"User-Agent", "agui-proxy"},
    };
    for (size_t i = 0; i < headers->count; i++) {
        struct slice value = slice_of(headers->items[i]);
        struct slice name = slice_trim(slice_split(&value, ':'));
        fields_add(fields, name, value);
    }
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (!fields_get(fields, defaults[i].name)) {
            fields_add(fields, slice_of(defaults[i].name), slice_of(defaults[i].value));
        }
    }
}

bool probe_init(struct probe *probe, struct inspection *inspection) {
    /* "Expect:" keeps libcurl from waiting for a 100 before a large body. */
    *probe = (struct probe){fields_with_limit(SIZE_MAX), curl_slist_append(NULL, "Expect:")};
    gather_fields(&probe->fields, &inspection->settings->headers);
    bool is_whole = probe->lines && probe->fields.bytes.status == BUFFER_OK;
    for (struct field field = {0}; is_whole && fields_next(&probe->fields, &field);) {
        char *line = NULL;
        /* libcurl drops "Name:", and sends "Name;" as an empty header. */
        if (asprintf(&line, "%s%s%s", field.name, *field.value ? ": " : ";", field.value) < 0) {
            return false;
        }
        is_whole = curl_slist_append(probe->lines, line);
        free(line);
    }
    return is_whole && (inspection->request.size || make_up_run(&inspection->request));
}

void probe_fini(struct probe *probe) {
    fields_fini(&probe->fields);
    curl_slist_free_all(probe->lines);
}

void probe_give(const struct probe *probe, struct inspection *inspection, const char *url) {
    struct slice path = url_path(slice_of(url));
    char *target = strndup(path.data, path.size);
    struct field_value accept = fields_value(&probe->fields, "Accept");
    agui_validator_request_head(inspection->validator, "POST", target,
                                fields_get(&probe->fields, "Content-Type"), NULL, accept.text);
    if (accept.is_partial) {
        agui_validator_note_gap(inspection->validator);
    }
    agui_validator_request_body(inspection->validator, inspection->request.data,
                                inspection->request.size);
    free(target);
    free(accept.joined);
}
