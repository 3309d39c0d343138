#include "core/redact/coded_body.h"

#include <stdlib.h>

/* As many as the head of a zstd block, which is not judged before it is whole. */
enum { CORRUPT_TAIL_BYTES = 3 };

static bool keep(void *body, struct slice bytes) {
    return buffer_append(&((struct coded_body *)body)->plain, bytes);
}

static enum decompress_status open_codings(struct coded_body *body, size_t max_ratio,
                                           struct decompressor **decompressor) {
    struct fields fields = fields_in(body->head.bytes);
    struct field_value encoding = fields_value(&fields, "Content-Encoding");
    enum decompress_status status =
        encoding.is_partial
            ? DECOMPRESS_NO_MEMORY
            : decompressor_new(slice_of(encoding.text), max_ratio, NULL, decompressor);
    if (*decompressor && !packer_init(&body->packer, slice_of(encoding.text))) {
        status = DECOMPRESS_NO_MEMORY;
    }
    free(encoding.joined);
    return status;
}

static void take_read(struct coded_body *body, struct decompressor *decompressor,
                      struct slice bytes) {
    if (body->status != DECOMPRESS_OK) {
        return;
    }
    body->plain.limit += bytes.size;
    if (decompressor) {
        body->status = decompressor_feed(decompressor, bytes, keep, body);
    } else {
        keep(body, bytes);
    }
    if (body->plain.status == BUFFER_FULL) {
        body->plain.status = BUFFER_OK;
        body->status = DECOMPRESS_TOO_LARGE;
    }
    buffer_append(&body->ends, BYTES_OF(body->plain.size));
}

bool coded_body_read(struct coded_body *body, const struct transcript *transcript,
                     enum step_kind head, size_t max_ratio) {
    *body = (struct coded_body){.plain = buffer_with_limit(MOST_UNPACKED_BYTES),
                                .veiled = buffer_with_limit(SIZE_MAX),
                                .ends = buffer_with_limit(SIZE_MAX)};
    enum step_kind read = head == STEP_REQUEST_HEAD ? STEP_REQUEST_BODY : STEP_RESPONSE_BODY;
    struct decompressor *decompressor = NULL;
    for (struct step_walk walk = {.next = transcript->first}; step_walk_next(&walk);) {
        if (walk.step.kind == head) {
            body->head = walk.step;
            body->status = open_codings(body, max_ratio, &decompressor);
        } else if (walk.step.kind == read && walk.step.bytes.size) {
            take_read(body, decompressor, walk.step.bytes);
        }
    }
    body->is_compressed = decompressor != NULL;
    decompressor_free(decompressor);
    return body->status != DECOMPRESS_NO_MEMORY && !body->plain.status && !body->ends.status &&
           buffer_append(&body->veiled, buffer_slice(&body->plain));
}

void coded_body_fini(struct coded_body *body) {
    buffer_fini(&body->plain);
    buffer_fini(&body->veiled);
    buffer_fini(&body->ends);
    packer_fini(&body->packer);
}

static size_t count_decoded_reads(const struct coded_body *body) {
    return body->ends.size / sizeof(size_t);
}

bool coded_body_is_cut(const struct coded_body *body) {
    return body->status == DECOMPRESS_TOO_LARGE && body->reads_written >= count_decoded_reads(body);
}

/* No decoder makes anything of these bytes. */
static void append_undecodable(struct buffer *out, size_t size) {
    if (buffer_reserve(out, size)) {
        memset(out->data + out->size, 0xFF, size);
        out->size += size;
    }
}

void coded_body_write(struct coded_body *body, size_t size, struct buffer *out) {
    const size_t *ends = (const size_t *)(void *)body->ends.data;
    size_t index = body->reads_written++;
    if (index >= count_decoded_reads(body)) {
        append_undecodable(out, size);
        return;
    }
    struct slice bytes = slice_up_to(buffer_slice(&body->veiled), ends[index]);
    bytes = slice_after(bytes, index ? ends[index - 1] : 0);
    bool is_last = index + 1 == count_decoded_reads(body);
    packer_write(&body->packer, bytes, is_last && !body->status, out);
    if (is_last && body->status == DECOMPRESS_CORRUPT) {
        append_undecodable(out, CORRUPT_TAIL_BYTES);
    }
}
