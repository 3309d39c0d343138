/* What `check` and `serve` do alike for CI: report files, and an exit status for the findings.
 * A function that returns EXIT_TROUBLE has said why on standard error. */
#pragma once

#include "config/settings.h"

enum { EXIT_FINDINGS = 1 };

/* Whether any --*-file flag was given. */
bool gate_has_files(const struct settings *settings);

/* Whether there are files to write, or findings could fail the command. */
bool gate_is_asked_for(const struct settings *settings);

/* Fails now for a file that could not be written at the end, or that is the file `input_path`,
 * which may be NULL. It leaves every file as it was. */
int gate_probe_files(const struct settings *settings, const char *input_path);

/* Writes the files, and returns the exit status. */
int gate_close(const struct settings *settings, const agui_report *report);
