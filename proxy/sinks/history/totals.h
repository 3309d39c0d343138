/* Findings and features by route since the start, whatever the history has dropped. Any thread may
 * count, and may read with no lock. Out of memory, a new route goes uncounted. */
#pragma once

#include <agui/validate.h>
#include <pthread.h>

enum { SEVERITY_SLOTS = AGUI_SEVERITY_ERROR + 1, MAX_FEATURES = 16 };

struct route_totals {
    struct route_totals *next;
    const char *name;
    _Atomic uint64_t exchanges;
    _Atomic uint64_t validated;
    _Atomic uint64_t features[MAX_FEATURES];
    _Atomic uint64_t findings[][SEVERITY_SLOTS]; /* by rule */
};

struct totals {
    pthread_mutex_t lock;                  /* for adding a route */
    _Atomic(struct route_totals *) routes; /* only ever added, at the front */
    _Atomic uint16_t uninferable_features; /* a bit each */
};

void totals_init(struct totals *totals);
void totals_fini(struct totals *totals);

/* These borrow `route` until totals_fini(). */

void totals_count_findings(struct totals *totals, const char *route, const agui_rule *rule,
                           agui_severity severity, uint64_t count);
/* `validator` is NULL for an exchange that was not validated. Returns a bit for each feature that
 * it exercised. */
uint16_t totals_count_exchange(struct totals *totals, const char *route,
                               const agui_validator *validator);
