/* Picks the command. */
#include "core/base/slice.h"
#include "proxy/cmd/commands.h"

#include <locale.h>
#include <stdio.h>

static void print_usage(FILE *out) {
    fputs("Usage: agui-proxy COMMAND [FLAGS]\n\n"
          "A reverse proxy that validates AG-UI event streams as they pass.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(out, "  %-7s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    }
    fputs("\n`agui-proxy COMMAND --help` lists a command's flags; --version prints the version.\n",
          out);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* libcurl reads international host names by it */
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    struct slice word = slice_of(argv[1]);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (slice_is(word, COMMANDS[i]->name)) {
            return command_run(COMMANDS[i], argc - 1, argv + 1);
        }
    }
    if (slice_is(word, "--help") || slice_is(word, "-h") || slice_is(word, "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (slice_is(word, "--version")) {
        command_print_version();
        return EXIT_SUCCESS;
    }
    return command_fail("unknown command \"%s\"; `agui-proxy --help` lists the commands", argv[1]);
}
