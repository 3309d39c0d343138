/* Text for the user of a command. */
#pragma once

#include "core/base/slice.h"

#include <agui/validate.h>

/* The exit status for bad usage, or work that could not be done. */
enum { EXIT_TROUBLE = 2 };

#define CANNOT_START "cannot start: the system has no memory or no random bytes to give"

/* Why something failed, such as "Permission denied". */
struct cause {
    char text[160];
};

/* That of the host's last call. Returned by value, so that `.text` can be an argument. */
struct cause host_cause(const agui_host *host);

/* These print to standard output. */
bool host_print(const agui_host *host, const char *text);
/* Returns how many bytes it printed. */
__attribute__((format(printf, 2, 3))) int host_printf(const agui_host *host, const char *format,
                                                      ...);

/* Prints "LABEL: ..." to standard error, safe for a terminal, and returns EXIT_TROUBLE. */
__attribute__((format(printf, 3, 4))) int host_tell(const agui_host *host, const char *label,
                                                    const char *format, ...);
#define host_fail(host, ...) host_tell(host, "error", __VA_ARGS__)
/* For what does not stop the command. */
#define host_warn(host, ...) host_tell(host, "warning", __VA_ARGS__)

enum { ESCAPE_BYTES = sizeof "\\xNN" };

/* Takes a character off `text` and returns it. A byte that could move the cursor, break the line or
 * reorder it comes as \xNN, in `escape`: controls, line separators, bidirectional marks and bytes
 * that are not UTF-8. */
struct slice take_safe_character(struct slice *text, char escape[ESCAPE_BYTES]);
