/* The query of /live/exchanges, as a filter of the history. */
#pragma once

#include "proxy/admin/request.h"
#include "proxy/sinks/history/search.h"

/* The validator cuts the ids of threads and runs to fit this, so queries are cut alike. */
enum { ID_CAPACITY = 160 };

/* It must not move, and lasts no longer than the request. */
struct filter_query {
    struct history_filter filter;
    char thread_id[ID_CAPACITY];
    char search[ID_CAPACITY];
};

/* Returns a sentence on what is wrong with the query, or NULL. */
const char *filter_read(struct filter_query *query, const struct request *request);
