#include "reference.h"

#include "core/base/slice.h"

static const struct {
    const char *name;
    void (*print)(void);
} forms[] = {
    {"man", print_man_page},
    {"bash", print_bash_completion},
    {"zsh", print_zsh_completion},
    {"markdown", print_settings_tables},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < COUNT_OF(forms); i++) {
        if (strcmp(argv[1], forms[i].name) != 0) {
            continue;
        }
        if (freopen(argv[2], "w", stdout)) {
            forms[i].print();
            if (fflush(stdout) == 0 && !ferror(stdout)) {
                return 0;
            }
        }
        perror(argv[2]);
        return 1;
    }
    fputs("Usage: write-reference man|bash|zsh|markdown FILE\n", stderr);
    return 2;
}
