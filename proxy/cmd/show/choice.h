/* Picks the exchange to show as the readers go through a file, and holds its conversation. */
#pragma once

#include "core/readers/inspection.h"

enum { LISTED_ENTRIES = 20 };

/* It must not move. */
struct choice {
    struct viewer viewer;
    size_t entry; /* of a HAR export; SIZE_MAX for the last */
    agui_format format;
    bool color;

    bool has_only_exchange; /* the file is no HAR export */
    bool has_chosen;
    char origin[FAILURE_BYTES]; /* of the chosen exchange; empty for a file's only one */
    char *conversation;         /* NULL if it was lost */
    char gaps[FAILURE_BYTES];   /* what was not read or judged of it */
    uint64_t errors;
    bool has_request;
    size_t entry_count;
    size_t entries[LISTED_ENTRIES]; /* the numbers of the first that are AG-UI */
};

void choice_init(struct choice *choice, size_t entry, agui_format format, bool color);
void choice_fini(struct choice *choice);

/* Once the file is read, warns of what the reader should know. Returns an exit status, and has said
 * why if it is not 0; otherwise `conversation` is there to print. */
int choice_explain(const struct choice *choice, const char *file_name, bool was_given_request);
