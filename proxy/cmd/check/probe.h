/* The head of a request that `check` sends to a URL. */
#pragma once

#include "core/http/fields.h"
#include "proxy/cmd/check/call.h"
#include "proxy/cmd/check/redirect.h"

#include <curl/curl.h>

/* It borrows `url`, and owns the rest. */
struct probe {
    const char *url;
    char *path;
    struct fields fields;
    struct curl_slist *lines;
};

/* For where `redirects` have led the call. `headers` are those of --header. False when out of
 * memory. Call probe_fini() either way. */
bool probe_init(struct probe *probe, const struct call *call, const struct text_list *headers,
                const struct redirects *redirects);
void probe_fini(struct probe *probe);
