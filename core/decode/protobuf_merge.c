#include "core/decode/protobuf_merge.h"

/* Each level above a merged message copies it again. To keep that linear, all copies together
 * may be this many times the frame, or the free amount; past that the frame is too deep. */
enum { MAX_COPIES = 16, FREE_COPY_BYTES = 1024 * 1024 };

struct merger {
    struct wire *frame;
    uint64_t copy_budget;
};

static void copy(struct merger *merger, struct buffer *out, struct slice bytes) {
    if (bytes.size > merger->copy_budget) {
        wire_fail(merger->frame, PROTOBUF_TOO_DEEP, NULL);
    } else if (!buffer_append(out, bytes)) {
        wire_fail(merger->frame, PROTOBUF_NO_ROOM, NULL);
    } else {
        merger->copy_budget -= bytes.size;
    }
}

static void copy_varint(struct merger *merger, struct buffer *out, size_t value) {
    do {
        char byte = (char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        copy(merger, out, BYTES_OF(byte));
        value >>= 7;
    } while (value);
}

/* The end of a oneof, from where the arm that wins begins. */
static struct slice from_last_arm(const struct pb_message *message, struct slice bytes) {
    struct wire wire = {.rest = bytes};
    const struct pb_field *arm = NULL;
    struct slice from_arm = bytes;
    while (wire.rest.size) {
        struct slice here = wire.rest;
        struct wire_tag tag = wire_tag(&wire);
        wire_skip(&wire, tag);
        const struct pb_field *field = wire_field(message, tag);
        if (field && field != arm) {
            from_arm = arm ? here : bytes;
            arm = field;
        }
    }
    return wire.status == PROTOBUF_OK ? from_arm : bytes;
}

/* Returns `first` joined to the later pieces of its field, which are in `rest`. */
static struct slice join_pieces(struct merger *merger, uint32_t number, struct slice first,
                                struct slice rest, struct buffer *joined) {
    struct wire wire = {.rest = rest};
    bool alone = true;
    while (wire.rest.size) {
        struct wire_tag tag = wire_tag(&wire);
        struct slice piece = wire_skip(&wire, tag);
        if (tag.number == number && tag.type == WIRE_BYTES) {
            copy(merger, joined, alone ? first : NO_SLICE);
            copy(merger, joined, piece);
            alone = false;
        }
    }
    return alone ? first : buffer_slice(joined);
}

static struct slice merge(struct merger *merger, const struct pb_message *message,
                          struct slice bytes, struct buffer *out, unsigned depth);

/* A message that is copied to `out` only once something in it has to change. */
struct rewrite {
    struct wire wire;
    struct slice uncopied;
    struct buffer *out;
    unsigned depth;
};

/* Copies what precedes the field that was just read, which began at `start`, and not the field. */
static void cut_field(struct merger *merger, struct rewrite *rewrite, const char *start) {
    copy(merger, rewrite->out, slice_between(rewrite->uncopied.data, start));
    rewrite->uncopied = rewrite->wire.rest;
}

static void merge_field(struct merger *merger, struct rewrite *rewrite, const char *start,
                        uint32_t number, const struct pb_field *field, struct slice piece) {
    struct buffer joined = buffer_on_account(rewrite->out->account, SIZE_MAX);
    struct buffer rewritten = buffer_on_account(rewrite->out->account, SIZE_MAX);
    struct slice whole = field->label == PB_REPEATED
                             ? piece
                             : join_pieces(merger, number, piece, rewrite->wire.rest, &joined);
    whole = merge(merger, &PB_MESSAGES[field->message], whole, &rewritten, rewrite->depth + 1);
    if (whole.data != piece.data) {
        cut_field(merger, rewrite, start);
        copy_varint(merger, rewrite->out, number << 3 | WIRE_BYTES);
        copy_varint(merger, rewrite->out, whole.size);
        copy(merger, rewrite->out, whole);
    }
    buffer_fini(&joined);
    buffer_fini(&rewritten);
}

/* Returns `bytes`, the end of them, or their rewritten form in `out`. */
static struct slice merge(struct merger *merger, const struct pb_message *message,
                          struct slice bytes, struct buffer *out, unsigned depth) {
    if (depth > PROTOBUF_MAX_DEPTH) {
        wire_fail(merger->frame, PROTOBUF_TOO_DEEP, NULL);
    }
    if (message->scrutiny == PB_UNCHECKED) {
        return bytes;
    }
    bytes = message->is_oneof ? from_last_arm(message, bytes) : bytes;
    struct rewrite rewrite = {{.rest = bytes}, bytes, out, depth};
    bool merged[PB_MAX_FIELD_NUMBER + 1] = {false};
    while (rewrite.wire.rest.size && merger->frame->status == PROTOBUF_OK) {
        const char *start = rewrite.wire.rest.data;
        struct wire_tag tag = wire_tag(&rewrite.wire);
        struct slice piece = wire_skip(&rewrite.wire, tag);
        const struct pb_field *field = wire_field(message, tag);
        if (field && merged[tag.number]) {
            cut_field(merger, &rewrite, start);
        } else if (field && field->kind == PB_MESSAGE) {
            merge_field(merger, &rewrite, start, tag.number, field, piece);
            merged[tag.number] = field->label != PB_REPEATED;
        }
    }
    wire_pass_on_failure(merger->frame, &rewrite.wire);
    if (out->size == 0) {
        return bytes;
    }
    copy(merger, out, rewrite.uncopied);
    return buffer_slice(out);
}

void pb_merge_frame(struct wire *frame, struct buffer *storage) {
    struct merger merger = {frame, FREE_COPY_BYTES + MAX_COPIES * (uint64_t)frame->rest.size};
    frame->rest = merge(&merger, &PB_MESSAGES[PB_EVENT], frame->rest, storage, 0);
}
