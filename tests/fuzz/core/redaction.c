#include "core/redaction.h"

#include "core/redact/redact.h"

#include <stdlib.h>

static void add(struct transcript *transcript, struct step step) {
    REQUIRE(transcript_add(transcript, &step));
}

/* The last call of that letter counts. */
static void add_head(struct transcript *transcript, struct slice calls, uint8_t letter,
                     struct step head) {
    struct slice lines = SLICE("");
    while (calls.data) {
        struct slice call = take_part(&calls);
        lines = take_byte(&call) == letter ? call : lines;
    }
    char *text = strndup(lines.data, lines.size);
    struct fields fields = fields_with_limit(SIZE_MAX);
    lines = slice_of(text);
    head.status = 100 + (int)((strtoul(text, NULL, 10) + 800) % 900);
    for (int skipped = head.kind == STEP_REQUEST_HEAD ? 2 : 1; skipped > 0; skipped--) {
        slice_split(&lines, '\n');
    }
    fields_add(&fields, SLICE("content-type"), slice_split(&lines, '\n'));
    fields_add(&fields, SLICE("content-encoding"), slice_split(&lines, '\n'));
    head.bytes = buffer_slice(&fields.bytes);
    add(transcript, head);
    fields_fini(&fields);
    free(text);
}

static void add_body(struct transcript *transcript, struct slice calls, uint8_t letter,
                     enum step_kind kind) {
    while (calls.data) {
        struct slice call = take_part(&calls);
        if (take_byte(&call) == letter && call.size) {
            add(transcript, (struct step){kind, .bytes = call});
        }
    }
}

static void write_capture(struct slice calls, struct buffer *file) {
    struct capture capture = {.exchange = SLICE("{}"), .settings = SLICE("{}")};
    struct transcript *steps = &capture.transcript;
    add_head(steps, calls, 'Q', (struct step){STEP_REQUEST_HEAD, .method = "POST", .target = "/"});
    add_body(steps, calls, 'B', STEP_REQUEST_BODY);
    add(steps, (struct step){.kind = STEP_REQUEST_END});
    add_head(steps, calls, 'H', (struct step){.kind = STEP_RESPONSE_HEAD});
    add_body(steps, calls, 'D', STEP_RESPONSE_BODY);
    add(steps, (struct step){.kind = STEP_END});
    REQUIRE(capture_write(&capture, file));
    transcript_clear(steps);
}

/* Each step stays, and keeps its size unless a body is compressed. */
static void require_same_steps(const struct capture *before, const struct capture *after) {
    struct step_walk old = {.next = before->transcript.first};
    struct step_walk new = {.next = after->transcript.first};
    bool is_encoded = false;
    while (step_walk_next(&old) && step_walk_next(&new)) {
        REQUIRE(old.step.kind == new.step.kind);
        if (old.step.kind == STEP_REQUEST_HEAD || old.step.kind == STEP_RESPONSE_HEAD) {
            struct fields fields = fields_in(old.step.bytes);
            is_encoded = *fields_get(&fields, "content-encoding");
        } else {
            REQUIRE(is_encoded || old.step.bytes.size == new.step.bytes.size);
        }
    }
    REQUIRE(after->response_is_cut || (!old.next && !new.next));
}

void require_sound_redaction(const agui_config *config, struct slice calls) {
    enum { VERSIONS = 3 };
    struct buffer files[VERSIONS];
    struct capture captures[VERSIONS];
    char error[CAPTURE_ERROR_BYTES];
    for (size_t i = 0; i < VERSIONS; i++) {
        files[i] = buffer_with_limit(SIZE_MAX);
        if (i == 0) {
            write_capture(calls, &files[i]);
        } else {
            REQUIRE(capture_redact(&captures[i - 1], config, &files[i]));
        }
        REQUIRE(capture_read(&captures[i], buffer_slice(&files[i]), error));
        require_same_steps(&captures[0], &captures[i]);
    }
    for (size_t i = 0; i < VERSIONS; i++) {
        transcript_clear(&captures[i].transcript);
        buffer_fini(&files[i]);
    }
}
