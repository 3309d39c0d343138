#include "proxy/cmd/common/command.h"

#include "config/load.h"
#include "config/table.h"
#include "core/settings/help.h"

#include <curl/curl.h>
#include <stdio.h>

void command_print_version(void) {
    printf("agui-proxy %s\n", agui_version());
}

sigset_t command_block_signals(bool with_sighup) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    if (with_sighup) {
        sigaddset(&signals, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* past `ulimit -f`, a write must fail and not end the process */
    return signals;
}

static int run_loaded(const struct command_spec *spec, struct settings *settings) {
    size_t max_operands = spec->operand != OPERAND_NONE;
    if (!spec->takes_many && settings->core.operands.count > max_operands) {
        return command_fail("unexpected argument \"%s\"; --help shows the usage",
                            settings->core.operands.items[max_operands]);
    }
    if (!settings_read_catalogs(settings)) {
        return command_fail("%s", settings->core.error);
    }
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        return command_fail("cannot start libcurl");
    }
    int status = spec->run(settings);
    curl_global_cleanup();
    return status;
}

static bool takes_config_file(enum command command) {
    return setting_find_flag(&PROGRAM_SETTINGS, "config", strlen("config"), command) <
           setting_count(&PROGRAM_SETTINGS);
}

int command_run(const struct command_spec *spec, int argc, char **argv) {
    struct settings settings;
    int status = EXIT_SUCCESS;
    switch (settings_load(&settings, &SYSTEM_HOST, spec->command, argc, argv)) {
    case SETTINGS_OK:
        status = run_loaded(spec, &settings);
        break;
    case SETTINGS_BAD:
        status = command_fail("%s", settings.core.error);
        break;
    case SETTINGS_WANT_HELP:
        fputs(spec->usage, stdout);
        settings_print_help(&settings.core);
        if (takes_config_file(spec->command)) {
            puts("\nA flag beats its variable (AGUI_PROXY_KEEPALIVE_WINDOW for "
                 "--keepalive-window),\n"
                 "which beats its key in the config file (\"keepalive-window\").");
        }
        break;
    case SETTINGS_WANT_VERSION:
        command_print_version();
        break;
    }
    settings_fini(&settings);
    return status;
}
