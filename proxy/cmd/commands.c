#include "proxy/cmd/commands.h"

#include "core/base/slice.h"
#include "proxy/cmd/check/check.h"
#include "proxy/cmd/demo/demo.h"
#include "proxy/cmd/health/health.h"
#include "proxy/cmd/rules/rules.h"
#include "proxy/cmd/serve/serve.h"

/* clang-format off */
const struct command_row COMMANDS[] = {
    {"serve", COMMAND_SERVE, OPERAND_NONE, serve_main,
     "Relay traffic to an agent, and report where it breaks the protocol"},
    {"demo", COMMAND_DEMO, OPERAND_NONE, demo_main,
     "Watch the proxy at work on a built-in agent with healthy and broken runs"},
    {"check", COMMAND_CHECK, OPERAND_TARGET, check_main,
     "Validate a URL, a recording or standard input once"},
    {"rules", COMMAND_RULES, OPERAND_RULE, rules_main,
     "List the rules, or explain one"},
    {"health", COMMAND_HEALTH, OPERAND_NONE, health_main,
     "Ask a running proxy whether it is healthy"},
};
/* clang-format on */

const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);
