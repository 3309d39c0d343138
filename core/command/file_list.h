/* The files that a command's operands stand for. */
#pragma once

#include "core/command/names.h"
#include "core/settings/settings.h"

/* It owns the paths until file_list_fini(). */
struct file_list {
    agui_names paths;
    bool has_folder; /* an operand was one */
};

/* Lists the operands in their order, and for a folder the files under it, sorted bytewise by name.
 * A file is listed once, however many paths lead to it. Whatever cannot be read is listed too, as
 * are "-" and URLs, so that its reader can say what is wrong.
 *
 * Left out of a folder are hidden files, documents, source code, our own reports and baselines, and
 * any file that a setting names. A folder with nothing else is an error. A file that a setting
 * names is also left out of several operands.
 *
 * Returns 0, or EXIT_TROUBLE after saying why. Call file_list_fini() whatever the result. */
int file_list_init(struct file_list *list, const struct core_settings *settings);

void file_list_fini(struct file_list *list);
