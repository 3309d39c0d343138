/* One entry of the log, and the two ways of writing it out. */
#pragma once

#include "proxy/record/record.h"
#include "proxy/system/terminal.h"

struct log_startup {
    const char *listen;
    const char *admin;
    const char *upstream;
    size_t workers;
    size_t max_connections;
};

enum entry_kind { ENTRY_FINDING, ENTRY_SKIP, ENTRY_EXCHANGE, ENTRY_STARTUP, ENTRY_NOTICE };

/* What the log has seen of an exchange, beyond its record. */
struct log_tally {
    uint64_t unlogged_findings;
    uint64_t info_symptoms; /* the symptoms that its summary counts as info */
    bool has_skip;
};

/* Everything is borrowed. A member that the kind has no use for is NULL. */
struct entry {
    enum entry_kind kind;
    agui_severity level;
    int64_t unix_ms;

    const struct record *record;
    const char *thread_id;
    const char *run_id;

    const agui_finding *finding; /* that the record's validator is reporting */
    bool is_known;
    const struct log_tally *tally; /* of an exchange */
    const struct log_startup *startup;
    const char *word; /* a skip's reason, or a notice's event */
    const char *message;
};

/* Each writes whole lines. A failure shows in `out`. */
void entry_write_json(const struct entry *entry, struct buffer *out);
void entry_print_pretty(const struct entry *entry, const struct palette *palette, FILE *out);
