#include "config/routes.h"

#include "config/path_pattern.h"
#include "config/table.h"
#include "core/base/slice.h"
#include "core/settings/json_value.h"

enum { MAX_NAME_BYTES = 64, MAX_PATTERNS = 32 };

size_t routes_match(const struct settings *settings, const char *path) {
    for (size_t route = 0; route < settings->route_count; route++) {
        const struct text_list *patterns = &settings->routes[route].paths;
        for (size_t i = 0; i < patterns->count; i++) {
            if (path_pattern_matches(patterns->items[i], path)) {
                return route;
            }
        }
    }
    return settings->route_count;
}

struct names {
    char text[SETTINGS_ERROR_BYTES];
};

/* Each follows a comma. The limits are too many to list. */
static struct names names_in(enum setting_scope scope) {
    struct names names = {""};
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_at(&PROGRAM_SETTINGS, row);
        if (setting.scope == scope && !setting.is_limit) {
            size_t size = strlen(names.text);
            snprintf(names.text + size, sizeof names.text - size, ", %s", setting.name);
        }
    }
    return names;
}

/* These leave their error in the route's overrides, whose `config_file` says where the route
 * stands. */

static bool read_pattern(struct named_route *route, const json_t *value) {
    struct settings *overrides = &route->overrides;
    const char *pattern = json_string_value(value);
    if (!pattern) {
        return settings_fail(&overrides->core,
                             "%s needs a \"path\": a string, or a list of up to %d",
                             overrides->core.config_file, MAX_PATTERNS);
    }
    const char *fault = path_pattern_find_fault(pattern);
    if (fault) {
        return settings_fail(&overrides->core, "path in %s: \"%.200s\" %s",
                             overrides->core.config_file, pattern, fault);
    }
    pattern = settings_new_text(&overrides->core, "%s", pattern);
    return pattern && settings_append(&overrides->core, &route->paths, pattern);
}

static bool read_patterns(struct named_route *route, const json_t *value) {
    size_t count = json_array_size(value);
    if (count == 0 || count > MAX_PATTERNS) {
        return read_pattern(route, value);
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_pattern(route, json_array_get(value, i))) {
            return false;
        }
    }
    return true;
}

static bool read_member(struct named_route *route, const char *key, json_t *value) {
    struct settings *overrides = &route->overrides;
    if (strcmp(key, "name") == 0 || strcmp(key, "path") == 0) {
        return true;
    }
    if (strcmp(key, "validate") == 0) {
        route->is_off = json_is_false(value);
        return json_is_boolean(value) || json_is_null(value) ||
               settings_fail(&overrides->core, "validate in %s is not true or false",
                             overrides->core.config_file);
    }
    size_t row = setting_find(&PROGRAM_SETTINGS, key, strlen(key));
    if (row == setting_count(&PROGRAM_SETTINGS) ||
        setting_at(&PROGRAM_SETTINGS, row).scope == SCOPE_PROCESS) {
        return settings_fail(&overrides->core,
                             "%s: %s \"%.100s\"; a route takes name, path%s, validate%s and the "
                             "limits of validation",
                             overrides->core.config_file,
                             row == setting_count(&PROGRAM_SETTINGS) ? "unknown key"
                                                                     : "only the top level can set",
                             key, names_in(SCOPE_AGENT).text, names_in(SCOPE_VALIDATION).text);
    }
    return json_is_null(value) || setting_store_json(&overrides->core, row, value);
}

static const char *find_name_fault(const struct settings *settings, const char *name) {
    if (!*name || strlen(name) > MAX_NAME_BYTES || name[strspn(name, NAME_CHARACTERS)]) {
        return "is not 1 to 64 letters, digits, dashes, dots and underscores";
    }
    for (size_t i = 0; i < settings->route_count; i++) {
        if (slice_is(slice_of(settings->routes[i].name), name)) {
            return "is taken by an earlier route; give that one a list of paths";
        }
    }
    bool is_reserved = strcmp(name, "other") == 0 || strcmp(name, "-") == 0;
    return is_reserved ? "is reserved for paths that have no label" : NULL;
}

static bool read_route(const struct settings *settings, struct named_route *route, json_t *object) {
    const char *file = settings->core.config_file;
    const char *name = json_string_value(json_object_get(object, "name"));
    if (!name) {
        return settings_fail(&route->overrides.core,
                             "route %zu in %s must be an object with a \"name\"",
                             settings->route_count, file);
    }
    const char *fault = find_name_fault(settings, name);
    if (fault) {
        return settings_fail(&route->overrides.core, "route %zu in %s: the name \"%.100s\" %s",
                             settings->route_count, file, name, fault);
    }
    route->name = settings_new_text(&route->overrides.core, "%s", name);
    route->overrides.core.config_file =
        settings_new_text(&route->overrides.core, "route \"%s\" in %s", name, file);
    if (!route->name || !route->overrides.core.config_file) {
        return false;
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        if (!read_member(route, key, value)) {
            return false;
        }
    }
    return read_patterns(route, json_object_get(object, "path"));
}

static bool note_inputs(struct core_settings *settings, const struct text_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!settings_append(settings, &settings->other_inputs, paths->items[i])) {
            return false;
        }
    }
    return true;
}

bool routes_read(struct settings *settings, json_t *list) {
    size_t count = json_array_size(list);
    if (!(json_is_array(list) || json_is_null(list)) || count > MAX_NAMED_ROUTES) {
        return settings_fail(&settings->core, "routes in %s must be a list of up to %d routes",
                             settings->core.config_file, MAX_NAMED_ROUTES);
    }
    if (count && !(settings->routes =
                       settings_new_array(&settings->core, count, sizeof *settings->routes))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        struct named_route *route = &settings->routes[settings->route_count++];
        route->overrides.core.table = &PROGRAM_SETTINGS;
        if (!read_route(settings, route, json_array_get(list, i))) {
            return settings_fail(&settings->core, "%s", route->overrides.core.error);
        }
        if (!note_inputs(&settings->core, &route->overrides.core.catalog_files)) {
            return false;
        }
    }
    return true;
}
