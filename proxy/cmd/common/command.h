/* What every command does alike: reading its settings, --help, --version and errors. */
#pragma once

#include "config/settings.h"
#include "core/host/messages.h"
#include "proxy/system/host.h"

#include <signal.h>
#include <stdlib.h>

enum operand {
    OPERAND_NONE,
    OPERAND_TARGET /* a URL, a file or - */,
    OPERAND_FILE /* or - */,
    OPERAND_RULE
};

struct command_spec {
    const char *name;
    enum command command;
    enum operand operand;
    bool takes_many; /* operands */
    const char *summary;
    const char *usage; /* what --help prints above the flags; it ends in a newline */
    /* Returns the exit status. It may change the settings, which die when it returns. */
    int (*run)(struct settings *settings);
};

/* Loads the settings and runs the command with libcurl started, or answers --help, --version or a
 * bad setting. argv[0] is the command's name. Returns the exit status. */
int command_run(const struct command_spec *spec, int argc, char **argv);

/* As host_fail() and the like. */
#define command_fail(...) host_fail(&SYSTEM_HOST, __VA_ARGS__)
#define command_warn(...) host_warn(&SYSTEM_HOST, __VA_ARGS__)
#define command_tell(...) host_tell(&SYSTEM_HOST, __VA_ARGS__)

void command_print_version(void);

/* Ignores SIGPIPE and SIGXFSZ. Blocks SIGINT, SIGTERM and perhaps SIGHUP, which it returns for
 * sigwait(). Call it before any thread starts, so that each inherits the mask. */
sigset_t command_block_signals(bool with_sighup);
