#include "proxy/cmd/commands.h"

#include "core/base/slice.h"

/* Each is in the folder of its name. */
extern const struct command_spec serve_command, demo_command, check_command, mock_command,
    show_command, redact_command, rules_command, health_command;

const struct command_spec *const COMMANDS[] = {&serve_command, &demo_command,  &check_command,
                                               &mock_command,  &show_command,  &redact_command,
                                               &rules_command, &health_command};
const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);
