/* The table of commands. Dispatch, --help, the man page and shell completion follow from it. */
#pragma once

#include "config/settings.h"

enum operand { OPERAND_NONE, OPERAND_TARGET /* a URL, a file or - */, OPERAND_RULE };

struct command_row {
    const char *name;
    enum command command;
    enum operand operand;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name */
    const char *summary;
};

extern const struct command_row COMMANDS[];
extern const size_t COMMAND_COUNT;
