#include "proxy/routes/router.h"

#include "config/routes.h"
#include "core/settings/overrides.h"
#include "core/transcript/capture.h"

#include <stdlib.h>

struct route_set {
    atomic_size_t holders;
    bool has_several_agents;
    const struct settings *settings;
    struct settings *owned_settings; /* the same, or NULL if they are borrowed */
    struct route routes[];           /* the named ones, then the one for other paths */
};

static void set_release(struct route_set *set) {
    if (--set->holders) {
        return;
    }
    for (size_t i = 0; i <= set->settings->route_count; i++) {
        agent_fini(&set->routes[i].agent);
        agui_config_free(set->routes[i].config);
        free(set->routes[i].description);
    }
    if (set->owned_settings) {
        settings_fini(set->owned_settings);
        free(set->owned_settings);
    }
    free(set);
}

/* As text, since jansson's reference counts are not safe to share between threads. */
static char *describe(const struct settings *settings, const struct settings *overrides) {
    json_t *description = overrides_describe(&settings->core, settings_core(overrides));
    char *text = json_dumps(description, CAPTURE_JSON_FLAGS);
    json_decref(description);
    return text;
}

static struct route_set *set_new(const struct router *router, const struct settings *settings) {
    size_t count = settings->route_count + 1;
    struct route_set *set = calloc(1, sizeof *set + count * sizeof(struct route));
    if (!set) {
        return NULL;
    }
    set->holders = 1;
    set->settings = settings;
    for (size_t i = 0; i < count; i++) {
        const struct named_route *named = i < settings->route_count ? &settings->routes[i] : NULL;
        const struct settings *overrides = named ? &named->overrides : NULL;
        set->routes[i] = (struct route){
            .set = set,
            .name = named ? named->name : NULL,
            .is_off = named && named->is_off,
            .config = overrides_new_validation(&settings->core, settings_core(overrides)),
            .catalogs = overrides_pick(CATALOG_SETTING, &settings->core, settings_core(overrides))
                            ->catalogs,
            .description = describe(settings, overrides),
        };
        struct route *route = &set->routes[i];
        if (!route->config || !route->description ||
            !agent_init(&route->agent, router->running, overrides)) {
            set_release(set);
            return NULL;
        }
        set->has_several_agents |= strcmp(route->agent.name, set->routes[0].agent.name) != 0;
    }
    return set;
}

/* `window` is 0 for a route that sets none. */
static void note_window(struct router *router, agui_time window) {
    if (window && window < router->shortest_window) {
        router->shortest_window = window;
    }
}

/* `owned` is `settings` if the router is to free them, else NULL. */
static bool publish(struct router *router, const struct settings *settings,
                    struct settings *owned) {
    struct route_set *set = set_new(router, settings);
    if (!set) {
        return false;
    }
    set->owned_settings = owned;
    note_window(router, settings->core.keepalive_window);
    note_window(router, settings->core.stall_window);
    for (size_t i = 0; i < settings->route_count; i++) {
        const struct named_route *named = &settings->routes[i];
        note_window(router, named->overrides.core.keepalive_window);
        note_window(router, named->overrides.core.stall_window);
        set->routes[i].label = label_for_name(&router->labels, named->name);
    }
    pthread_mutex_lock(&router->lock);
    struct route_set *old = router->current;
    router->current = set;
    pthread_mutex_unlock(&router->lock);
    if (old) {
        set_release(old);
    }
    return true;
}

bool router_init(struct router *router, const struct settings *settings) {
    router->running = settings;
    router->shortest_window = INT64_MAX;
    pthread_mutex_init(&router->lock, NULL);
    labels_init(&router->labels);
    return publish(router, settings, NULL);
}

void router_fini(struct router *router) {
    if (router->current) {
        set_release(router->current);
    }
}

bool router_replace(struct router *router, struct settings *settings) {
    return publish(router, settings, settings);
}

const struct route *router_acquire(struct router *router, const char *path) {
    pthread_mutex_lock(&router->lock);
    struct route_set *set = router->current;
    set->holders++;
    pthread_mutex_unlock(&router->lock);
    return &set->routes[routes_match(set->settings, path)];
}

bool route_has_other_agents(const struct route *route) {
    return route->set->has_several_agents;
}

void route_release(const struct route *route) {
    set_release(route->set);
}
