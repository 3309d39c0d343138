#include "proxy/cmd/common/command.h"

#include "config/catalog_files.h"
#include "config/help.h"
#include "config/load.h"
#include "proxy/system/terminal.h"

#include <curl/curl.h>
#include <stdarg.h>

__attribute__((format(printf, 2, 0))) static void complain(const char *label, const char *format,
                                                           va_list arguments) {
    char message[1024];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%s: ", label);
    terminal_print_safe(stderr, message);
    fputc('\n', stderr);
}

int command_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("error", format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void command_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("warning", format, arguments);
    va_end(arguments);
}

void command_tell(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(label, format, arguments);
    va_end(arguments);
}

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
    if (!spec->takes_many && settings->operands.count > max_operands) {
        return command_fail("unexpected argument \"%s\"; --help shows the usage",
                            settings->operands.items[max_operands]);
    }
    if (!catalog_files_read(settings)) {
        return command_fail("%s", settings->error);
    }
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        return command_fail("cannot start libcurl");
    }
    int status = spec->run(settings);
    curl_global_cleanup();
    return status;
}

int command_run(const struct command_spec *spec, int argc, char **argv) {
    struct settings settings;
    int status = EXIT_SUCCESS;
    switch (settings_load(&settings, spec->command, argc, argv)) {
    case SETTINGS_OK:
        status = run_loaded(spec, &settings);
        break;
    case SETTINGS_BAD:
        status = command_fail("%s", settings.error);
        break;
    case SETTINGS_WANT_HELP:
        fputs(spec->usage, stdout);
        settings_print_help(spec->command);
        break;
    case SETTINGS_WANT_VERSION:
        command_print_version();
        break;
    }
    settings_fini(&settings);
    return status;
}
