/* The table of settings, written out for people. */
#pragma once

#include "core/settings/table.h"

/* Empty if the setting has no default worth showing. */
struct setting_text setting_default(const struct setting *setting);

/* The full stop that `text` lacks, or "". */
const char *sentence_end(const char *text);

/* Prints words between the columns `indent` and `width`. The cursor is at `column`. */
void print_wrapped(const agui_host *host, const char *text, int column, int indent, int width);

/* The flags of the settings' command, by group, for --help. */
void settings_print_help(const struct core_settings *settings);
