/* One body of a transcript: decoded and joined, and then cut into the same reads again. What was
 * compressed is compressed again, in the same coding, since findings depend on whether it was. */
#pragma once

#include "core/redact/packer.h"
#include "core/transcript/transcript.h"

/* Of a compressed body, this much more than its own size is decoded. The rest is cut off. */
enum { MOST_UNPACKED_BYTES = 64 * 1024 * 1024 };

struct coded_body {
    struct step head; /* zeroed if there is none */
    struct buffer plain;
    struct buffer veiled; /* what is written in its place; starts as a copy of `plain` */
    struct buffer ends;   /* size_t: where each read ends in `plain`, up to one that fails */
    bool is_compressed;
    enum decompress_status status;

    struct packer packer;
    size_t reads_written;
};

/* `head` is STEP_REQUEST_HEAD or STEP_RESPONSE_HEAD. The transcript must outlive the body. False
 * when out of memory. Call coded_body_fini() either way. */
bool coded_body_read(struct coded_body *body, const struct transcript *transcript,
                     enum step_kind head, size_t max_ratio);
void coded_body_fini(struct coded_body *body);

/* Whether the reads from here on are left out, as too much came of them. */
bool coded_body_is_cut(const struct coded_body *body);

/* Appends the next read of `veiled` to `out`. The read had `size` bytes. */
void coded_body_write(struct coded_body *body, size_t size, struct buffer *out);
