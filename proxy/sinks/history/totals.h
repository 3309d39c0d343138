/* Findings by rule, and features, for each route. They outlast the exchanges that they count. Any
 * thread counts; the thread that has the store adds the counts to it. */
#pragma once

#include "proxy/record/labels.h"
#include "proxy/record/record.h"
#include "proxy/sinks/history/sql.h"

struct totals {
    const struct labels *labels; /* borrowed */
    size_t cells;                /* for each label */
    _Atomic uint64_t *counted;
    uint64_t *unsaved; /* taken from `counted`, and not yet committed */
    atomic_bool has_counted[MAX_LABELS];
    bool has_unsaved[MAX_LABELS];
};

/* `totals` is zeroed. Call totals_fini() whatever the result. */
bool totals_init(struct totals *totals, const struct labels *labels);
void totals_fini(struct totals *totals);

/* For the thread that has the record. */
void totals_count_findings(struct totals *totals, const struct record *record,
                           const agui_rule *rule, agui_severity severity, uint64_t count);
void totals_count_exchange(struct totals *totals, const struct record *record);

/* Inside a transaction. Unless totals_saved() follows, the next call writes the same counts too. */
void totals_write(struct totals *totals, struct sql *sql);
void totals_saved(struct totals *totals);

/* As /live/totals gives them. NULL when out of memory. */
json_t *totals_read(struct sql *sql);
