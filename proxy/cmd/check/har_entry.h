/* One entry of a HAR export, taken apart. */
#pragma once

#include "core/base/field_list.h"
#include "core/json/jvalue.h"

enum har_text {
    HAR_METHOD,
    HAR_PATH,
    HAR_REQUEST_TYPE,
    HAR_ACCEPT,
    HAR_REQUEST_BODY,
    HAR_RESPONSE_TYPE,
    HAR_RESPONSE_BODY,
    HAR_TEXT_COUNT,
};

struct har_entry {
    struct buffer texts[HAR_TEXT_COUNT]; /* each with a NUL past its size */
    struct fields request_headers; /* those that the validator uses; none if a head has no list */
    struct fields response_headers;
    int status;              /* 0 if no response came */
    int64_t started_unix_ms; /* 0 if unknown */
    bool was_aborted;        /* by the browser */
    const char *body_fault;  /* why the response's body is not whole, or NULL */
    const char *body_source; /* where it stands in the JSON, or NULL */
};

/* False when out of memory. Call har_entry_fini() either way. */
bool har_entry_init(struct har_entry *entry, struct jvalue json);
void har_entry_fini(struct har_entry *entry);

/* NULL if it is absent or empty. */
static inline const char *har_entry_text(const struct har_entry *entry, enum har_text text) {
    return entry->texts[text].size ? entry->texts[text].data : NULL;
}
