/* The `rules` command. */
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/rules/page.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int run(struct settings *settings) {
    if (settings->core.operands.count == 0) {
        page_print_index(settings->print_markdown);
    } else {
        const char *id = settings->core.operands.items[0];
        const agui_rule *rule = agui_rule_find(id);
        if (!rule) {
            return command_fail("unknown rule \"%s\"; `agui-proxy rules` lists the rules", id);
        }
        page_print_rule(settings->print_markdown, rule);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return command_fail("cannot write to standard output: %s", strerror(errno));
    }
    return EXIT_SUCCESS;
}

const struct command_spec rules_command = {
    .name = "rules",
    .command = COMMAND_RULES,
    .operand = OPERAND_RULE,
    .summary = "List the rules, or explain one",
    .usage = "Usage: agui-proxy rules [ID] [FLAGS]\n\n"
             "Lists the rules. With an ID, such as AGUI101, explains that rule.\n",
    .run = run,
};
