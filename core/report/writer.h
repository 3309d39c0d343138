/* Builds the text of a report. A failure is remembered, so only writer_finish() needs checking. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

struct writer {
    struct buffer text;
    bool color;
};

struct writer writer_new(bool color);
/* Gives up the text, for free(); NULL if anything failed. */
char *writer_finish(struct writer *out);
/* Ends a writer that held a part of `whole`, which takes over its failure. */
void writer_discard(struct writer *part, struct writer *whole);

/* For our own words. */
void put(struct writer *out, const char *text);
void putf(struct writer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For anybody else's: what a terminal would act on, or XML forbids, becomes a visible escape. */
void put_visible(struct writer *out, const char *text);
/* The same, with XML's five entities. */
void put_xml(struct writer *out, const char *text);

/* An entry of a baseline as its file has it, through one of those two. */
void put_entry(struct writer *out, const json_t *entry,
               void (*put_text)(struct writer *out, const char *text));

/* Steals `value`, for which NULL is a failure, and writes it indented, in ASCII, as lines. */
void put_json(struct writer *out, json_t *value);
