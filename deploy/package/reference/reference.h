/* The tables of commands and settings, written to standard output for man, bash, zsh and the
 * manual. */
#pragma once

#include "config/table.h"
#include "core/settings/help.h"
#include "proxy/cmd/commands.h"

#include <stdio.h>

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
void print_settings_tables(void); /* of docs/settings.md */

/* What a shell can offer as a flag's value. */
enum completion {
    COMPLETE_NO_VALUE,
    COMPLETE_FREE_TEXT,
    COMPLETE_FILE,
    COMPLETE_FOLDER,
    COMPLETE_WORD, /* one of those of print_words() */
};

enum completion completion_of(const struct setting *setting);

/* Both separate their words by spaces. No word needs quoting in a shell. */
void print_words(const struct setting *setting);
void print_rule_ids(void);

/* The names of the commands that take the setting. */
void print_commands_of(const struct setting *setting, const char *separator);

/* Prints `text`, with a backslash before each of the `special` characters. */
void print_escaped(const char *text, const char *special);
