#include "proxy/system/terminal.h"

#include "core/host/messages.h"

#include <stdlib.h>
#include <unistd.h>

bool terminal_is_capable(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

const struct palette *terminal_palette(FILE *stream, bool no_color) {
    static const struct palette plain = {"", "", "", "", {"", "", "", ""}};
    static const struct palette colored = {
        .reset = "\033[0m",
        .bold = "\033[1m",
        .dim = "\033[2m",
        .good = "\033[32m",
        .severity = {"\033[2m", "\033[36m", "\033[33m", "\033[31m"},
    };
    const char *refusal = getenv("NO_COLOR");
    bool refused = no_color || (refusal && *refusal);
    return !refused && terminal_is_capable(stream) ? &colored : &plain;
}

const char *terminal_severity_symbol(agui_severity severity) {
    static const char *const symbols[] = {" ", "ℹ", "⚠", "✖"};
    return symbols[severity];
}

void terminal_print_safe(FILE *out, const char *text) {
    for (struct slice rest = slice_of(text); rest.size;) {
        char escape[ESCAPE_BYTES];
        struct slice character = take_safe_character(&rest, escape);
        fwrite(character.data, 1, character.size, out);
    }
}
