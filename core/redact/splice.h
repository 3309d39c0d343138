/* A copy of some bytes in which parts are replaced, from left to right. */
#pragma once

#include "core/base/buffer.h"

/* The caller sets `source` and `out`, and frees `out`, whose status tells of any failure. */
struct splice {
    struct slice source; /* borrowed */
    struct buffer out;
    /* Rising offsets into `source`, which become those of the same places in `out`. Borrowed. */
    size_t *marks;
    size_t mark_count;

    size_t passed; /* bytes of `source` */
    bool has_changed;
};

/* `part` lies in the source, after the last one. A mark inside it stays inside what replaces it. */
void splice_replace(struct splice *splice, struct slice part, struct slice replacement);

/* Copies the rest and returns true, unless nothing was replaced. */
bool splice_finish(struct splice *splice);
