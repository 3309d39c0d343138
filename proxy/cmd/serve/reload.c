#include "proxy/cmd/serve/reload.h"

#include "config/load.h"
#include "config/table.h"
#include "core/settings/json_value.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool has_changed(const struct settings *running, const struct settings *fresh, size_t row) {
    json_t *before = setting_to_json(&running->core, row);
    json_t *after = setting_to_json(&fresh->core, row);
    bool differs = before && after && !json_equal(before, after);
    json_decref(before);
    json_decref(after);
    return differs;
}

static void warn_of_restart_needed(const struct sinks *sinks, const struct settings *running,
                                   const struct settings *fresh) {
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        bool is_from_file =
            running->core.sources[row] == SOURCE_FILE || fresh->core.sources[row] == SOURCE_FILE;
        if (is_from_file && setting_at(&PROGRAM_SETTINGS, row).scope != SCOPE_VALIDATION &&
            has_changed(running, fresh, row)) {
            sinks_notice(sinks, AGUI_SEVERITY_WARNING, "restart_needed",
                         "\"%s\" has changed in the file, and keeps its old value until a restart.",
                         setting_at(&PROGRAM_SETTINGS, row).name);
        }
    }
}

static void warn_of_missing_labels(const struct sinks *sinks, struct labels *labels,
                                   const struct settings *fresh) {
    for (size_t i = 0; i < fresh->route_count; i++) {
        if (!label_for_name(labels, fresh->routes[i].name)) {
            sinks_notice(sinks, AGUI_SEVERITY_WARNING, "route_unlabelled",
                         "Reloads have used up the %d labels for route names. Until a restart, "
                         "\"%s\" is counted and logged as \"" OTHER_ROUTE "\".",
                         MAX_NAME_LABELS, fresh->routes[i].name);
        }
    }
}

/* Returns why it failed, or NULL when the router has taken `fresh`. */
static const char *replace(struct router *router, const struct settings *running,
                           struct settings *fresh) {
    struct stat status;
    /* Opening a pipe would block the thread that waits for SIGTERM. */
    if (running->core.config_file && stat(running->core.config_file, &status) == 0 &&
        !S_ISREG(status.st_mode)) {
        return "--config is not a regular file, so it cannot be read again";
    }
    if (settings_load(fresh, running->core.host, running->core.command, running->argc,
                      running->argv) != SETTINGS_OK ||
        !settings_read_catalogs(fresh) || !agents_check_routes(fresh, fresh->core.error)) {
        return fresh->core.error;
    }
    return router_replace(router, fresh) ? NULL : "out of memory";
}

static void tell_of_success(const struct sinks *sinks, const struct settings *fresh) {
    if (fresh->core.config_file) {
        sinks_notice(sinks, AGUI_SEVERITY_INFO, "reloaded",
                     "Reloaded %s, with %zu named route%s. Open streams keep their settings.",
                     fresh->core.config_file, fresh->route_count,
                     fresh->route_count == 1 ? "" : "s");
    } else {
        sinks_notice(sinks, AGUI_SEVERITY_INFO, "reloaded",
                     "Reloaded %zu A2UI catalog%s. Open streams keep their settings.",
                     fresh->core.catalogs.count, fresh->core.catalogs.count == 1 ? "" : "s");
    }
}

void reload_routes(struct router *router, const struct sinks *sinks) {
    const struct settings *running = router->running;
    if (!running->core.config_file && !running->core.catalogs.count) {
        sinks_notice(sinks, AGUI_SEVERITY_INFO, "reload_skipped",
                     "SIGHUP came, but there is no --config or --a2ui-catalog file to read again.");
        return;
    }
    struct settings *fresh = calloc(1, sizeof *fresh);
    const char *fault = fresh ? replace(router, running, fresh) : "out of memory";
    if (!fault) {
        warn_of_missing_labels(sinks, &router->labels, fresh);
        warn_of_restart_needed(sinks, running, fresh);
        tell_of_success(sinks, fresh);
        return;
    }
    sinks_notice(sinks, AGUI_SEVERITY_ERROR, "reload_failed", "The old settings stay: %s", fault);
    if (fresh) {
        settings_fini(fresh);
        free(fresh);
    }
}
