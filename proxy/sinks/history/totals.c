#include "proxy/sinks/history/totals.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void totals_init(struct totals *totals) {
    assert(agui_feature_count() <= MAX_FEATURES);
    *totals = (struct totals){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void totals_fini(struct totals *totals) {
    for (struct route_totals *next, *at = totals->routes; at; at = next) {
        next = at->next;
        free(at);
    }
    pthread_mutex_destroy(&totals->lock);
}

static struct route_totals *find(const struct totals *totals, const char *name) {
    struct route_totals *route = totals->routes;
    while (route && strcmp(route->name, name) != 0) {
        route = route->next;
    }
    return route;
}

static struct route_totals *add(struct totals *totals, const char *name) {
    struct route_totals *route =
        calloc(1, sizeof *route + agui_rule_count() * sizeof route->findings[0]);
    if (route) {
        route->name = name;
        route->next = totals->routes;
        totals->routes = route;
    }
    return route;
}

static struct route_totals *find_or_add(struct totals *totals, const char *name) {
    struct route_totals *route = find(totals, name);
    if (!route) {
        pthread_mutex_lock(&totals->lock);
        route = find(totals, name);
        route = route ? route : add(totals, name);
        pthread_mutex_unlock(&totals->lock);
    }
    return route;
}

void totals_count_findings(struct totals *totals, const char *route, const agui_rule *rule,
                           agui_severity severity, uint64_t count) {
    struct route_totals *counts = find_or_add(totals, route);
    if (counts) {
        counts->findings[rule->index][severity] += count;
    }
}

static uint16_t count_features(struct totals *totals, struct route_totals *counts,
                               const agui_validator *validator) {
    uint16_t exercised = 0;
    uint16_t uninferable = 0;
    const char *use;
    for (size_t i = 0; (use = agui_validator_feature(validator, i)); i++) {
        if (strcmp(use, "exercised") == 0) {
            exercised |= 1U << i;
            counts->features[i]++;
        } else if (strcmp(use, "not-inferable") == 0) {
            uninferable |= 1U << i;
        }
    }
    totals->uninferable_features = uninferable;
    counts->validated++;
    return exercised;
}

uint16_t totals_count_exchange(struct totals *totals, const char *route,
                               const agui_validator *validator) {
    struct route_totals *counts = find_or_add(totals, route);
    if (!counts) {
        return 0;
    }
    counts->exchanges++;
    return validator ? count_features(totals, counts, validator) : 0;
}
