/* The table of commands. Dispatch, --help, the man page and shell completion follow from it. */
#pragma once

#include "proxy/cmd/common/command.h"

extern const struct command_spec *const COMMANDS[];
extern const size_t COMMAND_COUNT;
