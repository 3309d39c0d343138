/* The inside of agui_baseline: the findings that its file lists, and those that have occurred. */
#pragma once

#include "core/base/table.h"
#include "core/baseline/identity.h"

#include <agui/validate.h>

/* Of those that are listed, and as many again of the others. */
enum { MAX_BASELINE_ENTRIES = 10000 };

/* It stays where it is until the baseline is freed. */
struct baseline_entry {
    struct entry entry;
    const agui_rule *rule; /* if it is listed, and this release has that */
    bool is_listed;        /* in the file, so its findings are known */
    bool has_occurred;     /* under the baseline's lock */
    bool is_kept;          /* it is written though it has not occurred; under the lock too */
    char line[];           /* without its LF */
};

/* For reading a file, before any validator has the baseline. False at the limit, or without
 * memory. */
bool baseline_list(agui_baseline *baseline, const struct identity *identity);

/* The rest is for any thread. */

/* NULL unless it is listed. */
struct baseline_entry *baseline_find_listed(agui_baseline *baseline,
                                            const struct identity *identity);
/* Makes an entry if there is none. NULL at the limit, or without memory. */
struct baseline_entry *baseline_get(agui_baseline *baseline, const struct identity *identity);
/* `entry` is from one of those two. After NULL, the baseline can no longer be written. */
void baseline_note_occurrence(agui_baseline *baseline, struct baseline_entry *entry);

/* Keeps an entry of the file that is being replaced, unless it is surely gone. Returns whether that
 * adds a line. */
bool baseline_keep(agui_baseline *baseline, const struct identity *identity, bool is_partial);
/* The entries of a rule that any validator has off are never gone. */
void baseline_note_rules_off(agui_baseline *baseline, const agui_config *config);

typedef void line_visitor(void *user, const char *line);
/* Visits the entries that have occurred or are kept, in sorted order. False if it lacks any. */
bool baseline_visit_occurred(const agui_baseline *baseline, line_visitor *visit, void *user);
