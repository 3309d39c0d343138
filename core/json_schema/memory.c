/* The functions of checker.h that take memory. */
#include "core/json_schema/checker.h"

#include <stdlib.h>

bool checker_charge(struct checker *checker, size_t bytes) {
    if (bytes > checker->max_bytes - checker->used_bytes) {
        checker_doubt(checker, DOUBT_LIMIT);
        return false;
    }
    if (!account_take(checker->account, bytes)) {
        checker_doubt(checker, DOUBT_NO_MEMORY);
        return false;
    }
    checker->used_bytes += bytes;
    return true;
}

void checker_refund(struct checker *checker, size_t bytes) {
    account_give(checker->account, bytes);
    checker->used_bytes -= bytes;
}

void *checker_allocate(struct checker *checker, size_t bytes) {
    if (!checker_charge(checker, bytes + BLOCK_OVERHEAD_BYTES)) {
        return NULL;
    }
    void *block = calloc(1, bytes);
    if (!block) {
        checker_refund(checker, bytes + BLOCK_OVERHEAD_BYTES);
        checker_doubt(checker, DOUBT_NO_MEMORY);
    }
    return block;
}

void checker_release(struct checker *checker, void *block, size_t bytes) {
    if (block) {
        checker_refund(checker, bytes + BLOCK_OVERHEAD_BYTES);
        free(block);
    }
}

static void note_failure(struct checker *checker, struct buffer *buffer) {
    checker_doubt(checker, buffer->status == BUFFER_FULL ? DOUBT_LIMIT : DOUBT_NO_MEMORY);
    buffer->status = BUFFER_OK;
}

bool checker_append(struct checker *checker, struct buffer *buffer, struct slice bytes) {
    bool is_appended = buffer_append(buffer, bytes);
    if (!is_appended) {
        note_failure(checker, buffer);
    }
    return is_appended;
}

struct slice checker_text(struct checker *checker, struct jvalue string) {
    struct slice text = jvalue_text(string, &checker->scratch);
    if (!text.data && string.kind == J_STRING) {
        note_failure(checker, &checker->scratch);
    }
    return text;
}
