/* What the parts of a redaction share.
 *
 * Nothing changes its size. So each read keeps its bounds, a protobuf frame keeps its lengths, and
 * a body that was cut or broken stays so. The bodies are walked twice in the same way: a survey
 * gathers the texts that come in pieces, and the second walk writes. */
#pragma once

#include "core/base/table.h"
#include "core/redact/concessions.h"
#include "core/redact/demands.h"
#include "core/redact/trie.h"

/* A text, and its copy that is written over. */
struct sheet {
    const char *from;
    char *to;
};

struct redactor {
    struct sheet sheet; /* the one at hand: JSON inside a string has one of its own */
    struct trie trie;
    struct table component_ids; /* of A2UI, which any property may refer to */
    const agui_config *config;  /* borrowed */
    struct demands *demands;    /* owned; NULL until there is some A2UI */
    struct table fitted;        /* stand-ins that were costly to find; see fitting.c */
    struct buffer scratch;      /* units, for the string at hand */
    bool is_writing;
    bool is_blotting; /* no rule compares the value at hand, so it need not equal another */
    bool has_failed;  /* memory ran out, so words may be left */
    bool is_ag_ui;    /* or A2UI, by the response's replay */
    struct concessions *concessions; /* borrowed */
    bool is_bare_a2ui;
    bool has_seen_payload;
    bool has_seen_error;
};

/* Where the byte at `from` is in the copy. */
static inline char *copy_of(const struct redactor *r, const char *from) {
    return r->sheet.to + (from - r->sheet.from);
}

/* NULL when out of memory. */
static inline struct demands *redactor_demands(struct redactor *r) {
    r->demands = r->demands || r->has_failed ? r->demands : demands_new(r->config);
    r->has_failed |= !r->demands;
    return r->demands;
}

/* Frees a buffer of the redactor's, and notes whether it had failed. */
static inline void redactor_release(struct redactor *r, struct buffer *buffer) {
    r->has_failed |= buffer->status != BUFFER_OK;
    buffer_fini(buffer);
}
