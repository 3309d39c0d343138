#include "config/settings.h"

#include "core/settings/overrides.h"

const struct settings *settings_pick(const char *name, const struct settings *base,
                                     const struct settings *overrides) {
    return settings_around(overrides_pick(name, &base->core, settings_core(overrides)));
}

void settings_fini(struct settings *settings) {
    for (size_t i = 0; i < settings->route_count; i++) {
        core_settings_fini(&settings->routes[i].overrides.core);
    }
    core_settings_fini(&settings->core);
    *settings = (struct settings){0};
}
