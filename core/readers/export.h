/* The entries of a browser's export, one at a time. They are picked as the proxy picks exchanges,
 * and then judged as recordings. */
#pragma once

#include "core/readers/export_entry.h"
#include "core/readers/inspection.h"

enum { MAX_ENTRY_BYTES = 256 * 1024 * 1024, ORIGIN_BYTES = 256 };

/* A preflight may be listed before the run that it is for. */
struct waiting_preflight {
    struct export_entry entry; /* owned, if `is_kept` */
    uint64_t index;
    bool is_kept;
};

struct export {
    struct inspection *inspection;
    const char *name; /* of its form, such as "HAR export" */
    agui_threads *threads;
    uint64_t entries;
    uint64_t judged;
    struct buffer run_path; /* of the latest AG-UI entry */
    struct waiting_preflight preflight;
    char origin[ORIGIN_BYTES];
    char first_gap[2 * FAILURE_BYTES];
};

/* Call export_close() whatever the result. */
bool export_open(struct export *export, struct inspection *inspection, const char *name);

/* Judges the next entry, and frees it. */
bool export_take(struct export *export, struct export_entry *entry);
/* Notes why the next entry is not judged. */
void export_skip(struct export *export, const char *reason);

/* Frees it. Returns false unless the file `is_read` and had something to check. */
bool export_close(struct export *export, bool is_read);
