#include "reference.h"

/* Text stands in double quotes, and within them in the brackets or colons of _arguments. */
static void print_text(const char *text) {
    print_escaped(text, "\\\"`$[]:");
}

static void print_value(const struct setting *setting, enum completion completion) {
    putchar(':');
    print_text(setting->placeholder);
    putchar(':');
    if (completion == COMPLETE_WORD) {
        putchar('(');
        print_words(setting);
        putchar(')');
    } else if (completion == COMPLETE_FREE_TEXT) {
        putchar(' ');
    } else {
        fputs(completion == COMPLETE_FILE ? "_files" : "_files -/", stdout);
    }
}

static void print_flag(const struct setting *setting) {
    enum completion completion = completion_of(setting);
    printf(" \\\n      \"%s--%s%s[", setting_is_list(setting) ? "*" : "", setting_flag(setting),
           completion == COMPLETE_NO_VALUE ? "" : "=");
    print_text(setting->help);
    putchar(']');
    if (completion != COMPLETE_NO_VALUE) {
        print_value(setting, completion);
    }
    putchar('"');
}

static void print_command_case(const struct command_spec *command) {
    printf("  %s)\n    _arguments '--help[List the flags.]'", command->name);
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_listed_at(&PROGRAM_SETTINGS, row);
        if (setting.commands & command->command) {
            print_flag(&setting);
        }
    }
    if (command->operand == OPERAND_TARGET || command->operand == OPERAND_FILE) {
        printf(" '%s:%s:_files'", command->takes_many ? "*" : "",
               command->operand == OPERAND_TARGET ? "TARGET" : "FILE");
    } else if (command->operand == OPERAND_RULE) {
        fputs(" ':ID:(", stdout);
        print_rule_ids();
        fputs(")'", stdout);
    }
    puts(" ;;");
}

void print_zsh_completion(void) {
    puts("#compdef agui-proxy\n"
         "# Completion of agui-proxy for zsh, generated from the program's tables.\n"
         "if ((CURRENT == 2)); then\n"
         "  local -a choices=(");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf("    \"%s:", COMMANDS[i]->name);
        print_text(COMMANDS[i]->summary);
        puts("\"");
    }
    puts("  )\n"
         "  _describe command choices\n"
         "  return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        print_command_case(COMMANDS[i]);
    }
    puts("esac");
}
