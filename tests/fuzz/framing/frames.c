/* The framer whole against split, and its payloads against readers that see the whole body. */
#include "core/base/utf8.h"
#include "core/decode/framer.h"
#include "framing/parts.h"

#include <inttypes.h>

struct reading {
    size_t limit;
    struct buffer payloads;
    struct buffer signals;
};

static struct reading reading_of(size_t limit) {
    return (struct reading){limit, buffer_with_limit(SIZE_MAX), buffer_with_limit(SIZE_MAX)};
}

static void reading_fini(struct reading *reading) {
    buffer_fini(&reading->payloads);
    buffer_fini(&reading->signals);
}

static void note_payload(struct reading *reading, struct slice kept, bool is_cut, int64_t line) {
    note(&reading->payloads, "\nline %" PRId64 ", %zu bytes, cut %d: ", line, kept.size, is_cut);
    buffer_append(&reading->payloads, kept);
}

static void expect_text(struct reading *reading, struct slice text, int64_t line) {
    bool is_cut = text.size > reading->limit;
    note_payload(reading, (struct slice){text.data, is_cut ? reading->limit : text.size}, is_cut,
                 line);
}

static void expect_sse(struct reading *reading, struct slice body) {
    struct buffer data = buffer_with_limit(SIZE_MAX);
    int64_t first_line = 0;
    for (int64_t number = 1; body.size; number++) {
        struct slice line = {body.data, 0};
        while (line.size < body.size && line.data[line.size] != '\r' &&
               line.data[line.size] != '\n') {
            line.size++;
        }
        body = slice_after(body, line.size);
        body = slice_after(body, slice_starts_with(body, SLICE("\r\n")) ? 2 : body.size > 0);
        if (slice_starts_with(line, SLICE("data:"))) {
            buffer_append(&data, first_line ? SLICE("\n") : SLICE(""));
            buffer_append(&data, slice_after(line, 5 + slice_starts_with(line, SLICE("data: "))));
            first_line = first_line ? first_line : number;
        }
        if (first_line && (line.size == 0 || body.size == 0)) {
            expect_text(reading, buffer_slice(&data), first_line);
            buffer_clear(&data);
            first_line = 0;
        }
    }
    buffer_fini(&data);
}

static void expect_lines(struct reading *reading, struct slice body) {
    for (int64_t number = 1; body.size; number++) {
        struct slice line = slice_split(&body, '\n');
        if (slice_trim(line).size || line.size > reading->limit) {
            expect_text(reading, line, number);
        }
    }
}

static void expect_protobuf(struct reading *reading, struct slice body) {
    while (body.size >= sizeof(uint32_t)) {
        size_t length = 0;
        for (size_t i = 0; i < sizeof(uint32_t); i++) {
            length = length << 8 | take_byte(&body);
        }
        if (length > reading->limit) {
            note_payload(reading, SLICE(""), true, 0);
        } else if (length <= body.size) {
            note_payload(reading, (struct slice){body.data, length}, false, 0);
        }
        body = slice_after(body, length < body.size ? length : body.size);
    }
}

static void read_with_framer(struct reading *reading, enum framing framing, struct slice body,
                             struct cutter cutter) {
    struct framer framer = framer_of(framing, reading->limit);
    struct payload payload;
    while (body.size) {
        struct slice piece = cutter_take(&cutter, &body);
        for (struct slice rest = piece; rest.size;) {
            enum frame_signal signal = framer_next(&framer, &rest, &payload);
            if (signal == FRAME_PAYLOAD) {
                note_payload(reading, payload.text, payload.status != BUFFER_OK, payload.line);
                note(&reading->signals, "payload, %zu dropped\n", payload.dropped_units);
            } else if (signal != FRAME_NEED_MORE) {
                note(&reading->signals, "signal %d\n", signal);
            }
        }
        copy_free(piece);
    }
    enum frame_tail tail = framer_finish(&framer, &payload);
    if (tail == TAIL_LAST_LINE || tail == TAIL_OPEN_DATA) {
        note_payload(reading, payload.text, payload.status != BUFFER_OK, payload.line);
    }
    note(&reading->signals, "tail %d, CR %d\n", tail, framer.sse.saw_cr);
    framer_fini(&framer);
}

void fuzz_frames(struct slice input, struct cutter cutter) {
    static void (*const references[])(struct reading *, struct slice) = {
        [FRAMING_SSE] = expect_sse,
        [FRAMING_LINES] = expect_lines,
        [FRAMING_PROTOBUF] = expect_protobuf,
    };
    enum framing framing = take_byte(&input) % COUNT_OF(references);
    size_t limit = take_byte(&input);
    struct reading whole = reading_of(limit ? limit : UINT32_MAX);
    struct reading split = whole;
    struct reading expected = whole;
    read_with_framer(&whole, framing, input, (struct cutter){0});
    read_with_framer(&split, framing, input, cutter);
    require_same(buffer_slice(&whole.payloads), buffer_slice(&split.payloads));
    require_same(buffer_slice(&whole.signals), buffer_slice(&split.signals));

    bool has_bom = framing != FRAMING_PROTOBUF && slice_starts_with(input, SLICE(UTF8_BOM));
    /* A body that ends inside a BOM is held back to the end, and then counts as empty. */
    if (references[framing] && !slice_starts_with(SLICE(UTF8_BOM), input)) {
        references[framing](&expected, slice_after(input, has_bom ? strlen(UTF8_BOM) : 0));
        require_same(buffer_slice(&expected.payloads), buffer_slice(&whole.payloads));
    }
    reading_fini(&whole);
    reading_fini(&split);
    reading_fini(&expected);
}
