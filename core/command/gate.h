/* What `check` and `serve` do alike for CI: the baseline, report files, and an exit status for the
 * findings. A function that returns EXIT_TROUBLE has said why on standard error. */
#pragma once

#include "core/command/names.h"
#include "core/settings/settings.h"

enum { EXIT_FINDINGS = 1 };

/* Whether any --*-file flag was given. */
bool gate_has_files(const struct core_settings *settings);

/* Whether there are files to write, or findings could fail the command. */
bool gate_is_asked_for(const struct core_settings *settings);

/* Fails now for a file that could not be written at the end, that is among the `inputs`, where
 * "-" is standard input, or whose contents are not ours to replace. It leaves every file as it was.
 * Then it reads --baseline. `*baseline` is for the caller to free whatever the result, and stays
 * NULL without either flag for one. */
int gate_open(const struct core_settings *settings, const agui_names *inputs,
              agui_baseline **baseline);

/* Such as "known.jsonl, with 3 entries". Empty if no baseline was written. */
struct baseline_receipt {
    char text[768];
};

/* Writes the files, and returns the exit status. `gap` is NULL, or says why the findings may be
 * fewer than they should be, in which case no baseline is written. */
int gate_close(const struct core_settings *settings, const agui_report *report,
               agui_baseline *baseline, const char *gap, struct baseline_receipt *receipt);
