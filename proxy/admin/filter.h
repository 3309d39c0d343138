/* The query of /live/exchanges, as a filter of the history. */
#pragma once

#include "core/base/id_size.h"
#include "proxy/admin/request.h"
#include "proxy/sinks/history/search.h"

/* It must not move, and lasts no longer than the request. */
struct filter_query {
    struct history_filter filter;
    char thread_id[SUMMARY_ID_BYTES];
    char search[SUMMARY_ID_BYTES];
};

/* Returns a sentence on what is wrong with the query, or NULL. */
const char *filter_read(struct filter_query *query, const struct request *request);
