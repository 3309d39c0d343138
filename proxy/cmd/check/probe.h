/* The head of a request that `check` sends to a URL. */
#pragma once

#include "proxy/cmd/check/call.h"
#include "proxy/http/fields.h"

#include <curl/curl.h>

/* Returns an exit status for the values of --header, and has said why if it is not 0. */
int probe_check_headers(const struct text_list *headers);

/* The value of the --header with this name, or an absent one. */
struct slice probe_given_header(const struct text_list *headers, const char *name);

/* It owns all three. */
struct probe {
    char *path;
    struct fields fields;
    struct curl_slist *lines;
};

/* `headers` are those of --header. False when out of memory. Call probe_fini() either way. */
bool probe_init(struct probe *probe, const struct call *call, const struct text_list *headers);
void probe_fini(struct probe *probe);
