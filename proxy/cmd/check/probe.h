/* The head of a request that `check` sends to a URL. */
#pragma once

#include "core/http/fields.h"
#include "proxy/cmd/check/call.h"

#include <curl/curl.h>

/* It owns all three. */
struct probe {
    char *path;
    struct fields fields;
    struct curl_slist *lines;
};

/* `headers` are those of --header. False when out of memory. Call probe_fini() either way. */
bool probe_init(struct probe *probe, const struct call *call, const struct text_list *headers);
void probe_fini(struct probe *probe);
