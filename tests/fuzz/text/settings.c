/* Flags, their values, the config file and its routes. */
#include "config/load.h"
#include "config/overrides.h"
#include "config/routes.h"
#include "config/table.h"
#include "text/parts.h"

#include <stdlib.h>

enum { MAX_ARGUMENTS = 16 };

static struct slice config_file;

/* The linker sends read_file() here, so whatever path the input names, none is opened. */
int __wrap_read_file(const char *path, struct buffer *bytes);
int __wrap_read_file(const char *path, struct buffer *bytes) {
    (void)path;
    REQUIRE(buffer_append(bytes, config_file));
    return 0;
}

static void require_numbers_in_range(const struct settings *settings) {
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        if (setting.kind == KIND_NUMBER && settings->sources[row] != SOURCE_DEFAULT) {
            size_t value = *(const size_t *)((const char *)settings + setting.offset);
            REQUIRE(value >= setting.lowest && value <= setting.highest);
        }
    }
}

/* A capture records the settings in force, and `check` must get the same from it. */
static void require_round_trip(const struct settings *settings, const struct settings *overrides) {
    json_t *description = overrides_describe(settings, overrides);
    struct settings again;
    REQUIRE(description && overrides_load(&again, description, "a capture"));
    json_t *second = overrides_describe(&again, NULL);
    REQUIRE(json_equal(description, second));
    json_decref(description);
    json_decref(second);
    settings_fini(&again);
}

static void check_loaded(const struct settings *settings) {
    require_numbers_in_range(settings);
    require_round_trip(settings, NULL);
    for (size_t i = 0; i < settings->route_count; i++) {
        const struct named_route *route = &settings->routes[i];
        require_numbers_in_range(&route->overrides);
        require_round_trip(settings, &route->overrides);
        /* Each pattern matches its own text. */
        REQUIRE(routes_match(settings, route->paths.items[0]) <= i);
    }
}

void fuzz_settings(struct slice input) {
    static const enum command commands[] = {COMMAND_SERVE, COMMAND_CHECK,  COMMAND_DEMO,
                                            COMMAND_RULES, COMMAND_HEALTH, COMMAND_SHOW};
    enum command command = commands[take_byte(&input) % COUNT_OF(commands)];
    config_file = take_part(&input);
    char *arguments[MAX_ARGUMENTS] = {"agui-proxy"};
    int count = 1;
    while (input.data && count < MAX_ARGUMENTS) {
        arguments[count++] = take_text(&input);
    }
    struct settings settings;
    enum settings_result result = settings_load(&settings, command, count, arguments);
    REQUIRE((result == SETTINGS_BAD) == (settings.error[0] != '\0'));
    if (result == SETTINGS_OK) {
        check_loaded(&settings);
    }
    settings_fini(&settings);
    while (--count) {
        free(arguments[count]);
    }
}
