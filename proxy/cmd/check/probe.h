/* The request that `check` sends to a URL. */
#pragma once

#include "proxy/cmd/check/inspection.h"
#include "proxy/http/fields.h"

#include <curl/curl.h>

/* Returns an exit status for the values of --header, and has said why if it is not 0. */
int probe_check_headers(const struct text_list *headers);

struct probe {
    struct fields fields;
    struct curl_slist *lines;
};

/* Gathers the headers, and makes up a run unless the inspection has a request. False when out
 * of memory. Call probe_fini() either way. */
bool probe_init(struct probe *probe, struct inspection *inspection);
void probe_fini(struct probe *probe);

/* Tells the validator of the request's head and body. */
void probe_give(const struct probe *probe, struct inspection *inspection, const char *url);
