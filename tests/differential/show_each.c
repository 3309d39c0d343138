/* Runs `agui-proxy show RESPONSE --request REQUEST --json` for each pair of arguments, and prints a
 * NUL after each. To start the program takes several times as long as to run the command. */
#include "proxy/cmd/common/command.h"

#include <stdio.h>

extern const struct command_spec show_command;

int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        char *arguments[] = {"show", argv[i], "--request", argv[i + 1], "--json"};
        int status = command_run(&show_command, sizeof arguments / sizeof *arguments, arguments);
        if (status) {
            return status;
        }
        putchar('\0');
    }
    return 0;
}
