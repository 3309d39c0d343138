/* What the fuzz targets share. An input is a few option bytes and then parts, with a separator
 * between them; seeds.mjs writes the same form. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

#define PART_SEPARATOR "\x1E\x1F"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : oracle_fail("oracle failed: " #condition))
_Noreturn void oracle_fail(const char *message);

/* Shows both on standard error if they differ. */
void require_same(struct slice first, struct slice second);

/* 0 once the input is used up. */
uint8_t take_byte(struct slice *input);
/* Never absent. `input` becomes absent after its last part. */
struct slice take_part(struct slice *input);
/* The next part up to its first NUL, for the caller to free. */
char *take_text(struct slice *input);

/* A copy of the exact size, so that the sanitizer sees overreads and kept pointers. */
struct slice copy_of(struct slice bytes);
void copy_free(struct slice copy);

/* Decides where reads end. Zeroed, it cuts nothing. */
struct cutter {
    unsigned state;
    size_t longest;
};

struct cutter cutter_of(uint8_t seed);
size_t cutter_next_size(struct cutter *cutter, size_t available);
/* Takes a piece from `rest`, and returns it as copy_of() does. */
struct slice cutter_take(struct cutter *cutter, struct slice *rest);

/* Appends to a transcript, by which two runs are compared. */
__attribute__((format(printf, 2, 3))) void note(struct buffer *transcript, const char *format, ...);

/* By jansson's judgement, not ours. */
bool is_utf8(struct slice text);
/* Whether valid UTF-8 holds a C0 or C1 control or DEL, other than those in `allowed`. */
bool has_control(struct slice text, const char *allowed);
