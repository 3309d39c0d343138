/* Flags, their values, the config file and its routes. */
#include "config/load.h"
#include "config/routes.h"
#include "config/table.h"
#include "core/settings/overrides.h"
#include "support/memory_host.h"
#include "text/parts.h"

#include <stdlib.h>

enum { MAX_ARGUMENTS = 16 };

static void require_numbers_in_range(const struct settings *settings) {
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_at(&PROGRAM_SETTINGS, row);
        if (setting.kind == KIND_NUMBER && settings->core.sources[row] != SOURCE_DEFAULT) {
            size_t value = *(const size_t *)((const char *)settings + setting.offset);
            REQUIRE(value >= setting.lowest && value <= setting.highest);
        }
    }
}

/* A capture records the settings in force, and `check` must get the same from it. */
static void require_round_trip(const struct settings *settings, const struct settings *overrides) {
    json_t *description = overrides_describe(&settings->core, settings_core(overrides));
    struct core_settings again;
    REQUIRE(description && overrides_load(&again, description, "a capture"));
    json_t *second = overrides_describe(&again, NULL);
    REQUIRE(json_equal(description, second));
    json_decref(description);
    json_decref(second);
    core_settings_fini(&again);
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
    agui_host host = memory_host(&(struct memory_file){.unread = take_part(&input)});
    char *arguments[MAX_ARGUMENTS] = {"agui-proxy"};
    int count = 1;
    while (input.data && count < MAX_ARGUMENTS) {
        arguments[count++] = take_text(&input);
    }
    struct settings settings;
    enum settings_result result = settings_load(&settings, &host, command, count, arguments);
    REQUIRE((result == SETTINGS_BAD) == (settings.core.error[0] != '\0'));
    if (result == SETTINGS_OK) {
        check_loaded(&settings);
    }
    settings_fini(&settings);
    while (--count) {
        free(arguments[count]);
    }
}
