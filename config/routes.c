#include "config/routes.h"

#include "config/json_value.h"
#include "config/path_pattern.h"
#include "config/table.h"
#include "core/base/slice.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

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
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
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
        return settings_fail(overrides, "%s needs a \"path\": a string, or a list of up to %d",
                             overrides->config_file, MAX_PATTERNS);
    }
    const char *fault = path_pattern_find_fault(pattern);
    if (fault) {
        return settings_fail(overrides, "path in %s: \"%.200s\" %s", overrides->config_file,
                             pattern, fault);
    }
    pattern = settings_new_text(overrides, "%s", pattern);
    return pattern && settings_append(overrides, &route->paths, pattern);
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
               settings_fail(overrides, "validate in %s is not true or false",
                             overrides->config_file);
    }
    size_t row = setting_find(key, strlen(key));
    if (row == setting_count() || setting_at(row).scope == SCOPE_PROCESS) {
        return settings_fail(overrides,
                             "%s: %s \"%.100s\"; a route takes name, path%s, validate%s and the "
                             "limits of validation",
                             overrides->config_file,
                             row == setting_count() ? "unknown key" : "only the top level can set",
                             key, names_in(SCOPE_AGENT).text, names_in(SCOPE_VALIDATION).text);
    }
    return json_is_null(value) || setting_store_json(overrides, row, value);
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
    const char *file = settings->config_file;
    const char *name = json_string_value(json_object_get(object, "name"));
    if (!name) {
        return settings_fail(&route->overrides, "route %zu in %s must be an object with a \"name\"",
                             settings->route_count, file);
    }
    const char *fault = find_name_fault(settings, name);
    if (fault) {
        return settings_fail(&route->overrides, "route %zu in %s: the name \"%.100s\" %s",
                             settings->route_count, file, name, fault);
    }
    route->name = settings_new_text(&route->overrides, "%s", name);
    route->overrides.config_file =
        settings_new_text(&route->overrides, "route \"%s\" in %s", name, file);
    if (!route->name || !route->overrides.config_file) {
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

bool routes_read(struct settings *settings, json_t *list) {
    size_t count = json_array_size(list);
    if (!(json_is_array(list) || json_is_null(list)) || count > MAX_NAMED_ROUTES) {
        return settings_fail(settings, "routes in %s must be a list of up to %d routes",
                             settings->config_file, MAX_NAMED_ROUTES);
    }
    if (count &&
        !(settings->routes = settings_new_array(settings, count, sizeof *settings->routes))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        struct named_route *route = &settings->routes[settings->route_count++];
        if (!read_route(settings, route, json_array_get(list, i))) {
            return settings_fail(settings, "%s", route->overrides.error);
        }
    }
    return true;
}
