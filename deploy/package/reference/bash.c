#include "reference.h"

/* Bash splits --flag=value at the =. */
static const char opening[] =
    "# Completion of agui-proxy for bash, generated from the program's tables.\n"
    "_agui_proxy_offer() {\n"
    "  mapfile -t COMPREPLY < <(compgen \"$@\" -- \"$word\")\n"
    "}\n\n"
    "_agui_proxy_offer_paths() {\n"
    "  compopt -o filenames 2>/dev/null\n"
    "  _agui_proxy_offer \"$1\"\n"
    "}\n\n"
    "_agui_proxy() {\n"
    "  local word=$2 previous=$3\n"
    "  COMPREPLY=()\n"
    "  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n";

static void print_command_names(void) {
    fputs("  if ((COMP_CWORD == 1)); then\n    _agui_proxy_offer -W '--help --version", stdout);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        printf(" %s", COMMANDS[i]->name);
    }
    puts("'\n    return\n  fi");
}

static void print_value_case(const struct setting *setting) {
    enum completion completion = completion_of(setting);
    if (completion == COMPLETE_NO_VALUE) {
        return;
    }
    /* A flag may mean one thing to some commands, and another to others. */
    char separator[64];
    snprintf(separator, sizeof separator, ":--%s | ", setting_flag(setting));
    fputs("    ", stdout);
    print_commands_of(setting, separator);
    printf(":--%s) ", setting_flag(setting));
    if (completion == COMPLETE_WORD) {
        fputs("_agui_proxy_offer -W '", stdout);
        print_words(setting);
        fputs("'; ", stdout);
    } else if (completion != COMPLETE_FREE_TEXT) {
        printf("_agui_proxy_offer_paths %s; ", completion == COMPLETE_FILE ? "-f" : "-d");
    }
    puts("return ;;");
}

static void print_command_cases(const struct command_spec *command) {
    if (command->operand == OPERAND_TARGET || command->operand == OPERAND_FILE) {
        printf("    %s: | %s:[!-]*) _agui_proxy_offer_paths -f ;;\n", command->name, command->name);
    } else if (command->operand == OPERAND_RULE) {
        printf("    %s: | %s:[!-]*) _agui_proxy_offer -W '", command->name, command->name);
        print_rule_ids();
        puts("' ;;");
    }
    printf("    %s:*) _agui_proxy_offer -W '--help", command->name);
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_listed_at(&PROGRAM_SETTINGS, row);
        if (setting.commands & command->command) {
            printf(" --%s", setting_flag(&setting));
        }
    }
    puts("' ;;");
}

void print_bash_completion(void) {
    fputs(opening, stdout);
    print_command_names();
    puts("  case ${COMP_WORDS[1]}:$previous in");
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_listed_at(&PROGRAM_SETTINGS, row);
        print_value_case(&setting);
    }
    puts("  esac\n  case ${COMP_WORDS[1]}:$word in");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        print_command_cases(COMMANDS[i]);
    }
    puts("  esac\n}\n\ncomplete -F _agui_proxy agui-proxy");
}
