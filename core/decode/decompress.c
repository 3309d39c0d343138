#include "core/decode/decompress.h"

#include <stdlib.h>

enum { STEP_BYTES = 16 * 1024 };

struct stage {
    const struct codec *codec;
    void *state;
    uint64_t decoded_bytes;
    size_t charged_bytes;
    bool ended;
};

/* Stages are in the header's order, so the wire's bytes enter the last one. */
struct decompressor {
    struct stage stages[DECOMPRESS_MAX_CODINGS];
    size_t stage_count;
    size_t max_ratio;
    uint64_t encoded_bytes;
    struct account *account;
    bool sink_closed;
};

static enum decompress_status add_stage(struct decompressor **decompressor, struct slice coding) {
    const struct codec *codec = codec_find(coding);
    if (!codec || (*decompressor && (*decompressor)->stage_count == DECOMPRESS_MAX_CODINGS)) {
        return DECOMPRESS_UNSUPPORTED;
    }
    if (!*decompressor) {
        *decompressor = calloc(1, sizeof **decompressor);
    }
    void *state = *decompressor ? codec->new_state() : NULL;
    if (!state) {
        return DECOMPRESS_NO_MEMORY;
    }
    (*decompressor)->stages[(*decompressor)->stage_count++] =
        (struct stage){.codec = codec, .state = state};
    return DECOMPRESS_OK;
}

enum decompress_status decompressor_new(struct slice encoding, size_t max_ratio,
                                        struct account *account, struct decompressor **out) {
    struct decompressor *decompressor = NULL;
    *out = NULL;
    while (encoding.data) {
        struct slice coding = slice_trim(slice_split(&encoding, ','));
        if (coding.size == 0 || slice_is_nocase(coding, "identity")) {
            continue;
        }
        enum decompress_status status = add_stage(&decompressor, coding);
        if (status != DECOMPRESS_OK) {
            decompressor_free(decompressor);
            return status;
        }
    }
    if (decompressor) {
        decompressor->max_ratio = max_ratio;
        decompressor->account = account;
    }
    *out = decompressor;
    return DECOMPRESS_OK;
}

/* Every stage is held to the wire's size: an inner bomb may well decode to nothing. */
static bool within_ratio(const struct decompressor *decompressor, const struct stage *stage) {
    uint64_t earned;
    return stage->decoded_bytes <= DECOMPRESS_FREE_BYTES ||
           __builtin_mul_overflow(decompressor->encoded_bytes, decompressor->max_ratio, &earned) ||
           stage->decoded_bytes - DECOMPRESS_FREE_BYTES <= earned;
}

/* Passes `bytes` through the first `stage_count` stages, last to first, and on to the sink. */
static enum decompress_status pass_through(struct decompressor *decompressor, size_t stage_count,
                                           struct slice bytes, decompress_sink *sink,
                                           void *context) {
    if (stage_count == 0) {
        decompressor->sink_closed = !sink(context, bytes);
        return DECOMPRESS_OK;
    }
    struct stage *stage = &decompressor->stages[stage_count - 1];
    unsigned char output[STEP_BYTES];
    bool more = bytes.size > 0;
    while (more && !stage->ended && !decompressor->sink_closed) {
        struct codec_io io = {.input = bytes, .output = output, .capacity = sizeof output};
        enum decompress_status own = stage->codec->step(stage->state, &io);
        if (stage_count == decompressor->stage_count) {
            decompressor->encoded_bytes += bytes.size - io.input.size;
        }
        stage->decoded_bytes += io.produced;
        stage->ended = io.ended;
        if (!within_ratio(decompressor, stage)) {
            return DECOMPRESS_TOO_LARGE;
        }
        if (!account_adjust(decompressor->account, &stage->charged_bytes,
                            stage->codec->memory(stage->state, stage->decoded_bytes))) {
            return DECOMPRESS_NO_MEMORY;
        }
        struct slice decoded = {(const char *)output, io.produced};
        enum decompress_status inner =
            decoded.size ? pass_through(decompressor, stage_count - 1, decoded, sink, context)
                         : DECOMPRESS_OK;
        if (inner != DECOMPRESS_OK || own != DECOMPRESS_OK) {
            return inner != DECOMPRESS_OK ? inner : own;
        }
        bytes = io.input;
        more = bytes.size > 0 || io.produced == io.capacity;
    }
    return DECOMPRESS_OK;
}

enum decompress_status decompressor_feed(struct decompressor *decompressor, struct slice bytes,
                                         decompress_sink *sink, void *context) {
    return pass_through(decompressor, decompressor->stage_count, bytes, sink, context);
}

void decompressor_free(struct decompressor *decompressor) {
    if (!decompressor) {
        return;
    }
    for (size_t i = 0; i < decompressor->stage_count; i++) {
        decompressor->stages[i].codec->free_state(decompressor->stages[i].state);
        account_give(decompressor->account, decompressor->stages[i].charged_bytes);
    }
    free(decompressor);
}
