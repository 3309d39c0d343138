/* What every command does alike: reading its settings, --help, --version and errors. */
#pragma once

#include "config/settings.h"

#include <signal.h>
#include <stdlib.h>

/* The exit status for bad usage, or work that could not be done. */
enum { EXIT_TROUBLE = 2 };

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

/* Prints "error: ..." to standard error, safe for a terminal, and returns EXIT_TROUBLE. */
__attribute__((format(printf, 1, 2))) int command_fail(const char *format, ...);

/* The same with "warning: ...", for what does not stop the command. */
__attribute__((format(printf, 1, 2))) void command_warn(const char *format, ...);

/* The same with another label, for what is neither. */
__attribute__((format(printf, 2, 3))) void command_tell(const char *label, const char *format, ...);

void command_print_version(void);

/* Ignores SIGPIPE and SIGXFSZ. Blocks SIGINT, SIGTERM and perhaps SIGHUP, which it returns for
 * sigwait(). Call it before any thread starts, so that each inherits the mask. */
sigset_t command_block_signals(bool with_sighup);
