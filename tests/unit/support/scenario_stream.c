#include "support/scenario_stream.h"

#include "core/base/buffer.h"

#include <check.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    MAX_RANDOM_PIECE_BYTES = 97,
    /* Pieces grow by a byte for each such stretch, so that a frame of megabytes stays quick. */
    FINE_CUT_BYTES = 16 * 1024,
};

static size_t piece_size(struct player *player, size_t total) {
    switch (player->way.split) {
    case SPLIT_BYTES:
        return 1 + total / FINE_CUT_BYTES;
    case SPLIT_RANDOM:
        return 1 + total / FINE_CUT_BYTES +
               (size_t)rand_r(&player->way.seed) % MAX_RANDOM_PIECE_BYTES;
    default:
        return total;
    }
}

void scenario_cut(struct player *player, const char *bytes, size_t size,
                  void (*take)(struct player *, const void *piece, size_t size)) {
    for (size_t at = 0; at < size;) {
        size_t count = piece_size(player, size);
        count = count < size - at ? count : size - at;
        /* A copy of the exact size lets the sanitizer see overreads and kept pointers. */
        char *piece = malloc(count);
        if (!piece) {
            abort();
        }
        take(player, memcpy(piece, bytes + at, count), count);
        free(piece);
        at += count;
    }
}

static void feed(struct player *player, const void *piece, size_t size) {
    agui_validator_feed(player->validator, piece, size, player->now);
}

static void flush(struct player *player, struct buffer *unread) {
    ck_assert_int_eq(unread->status, BUFFER_OK);
    scenario_cut(player, unread->data, unread->size, feed);
    buffer_clear(unread);
}

static struct slice slice_of_json(const json_t *string) {
    return (struct slice){json_string_value(string), json_string_length(string)};
}

static void append_frame(struct buffer *out, const json_t *event) {
    char *text = json_dumps(event, JSON_COMPACT);
    buffer_append(out, SLICE("data: "));
    buffer_append(out, slice_of(text));
    buffer_append(out, SLICE("\n\n"));
    free(text);
}

static void append_hex(struct buffer *out, const char *digits) {
    while (*digits) {
        char *end;
        char byte = (char)strtoul(digits, &end, 16);
        if (end == digits) {
            ck_abort_msg("not hexadecimal: %s", digits);
        }
        buffer_append(out, (struct slice){&byte, 1});
        digits = end;
    }
}

/* Returns false for a step that is an instruction, not bytes. */
static bool append_step(struct buffer *out, const json_t *step) {
    struct slice verb = slice_of_json(json_array_get(step, 0));
    if (json_is_object(step)) {
        append_frame(out, step);
    } else if (json_is_string(step)) {
        buffer_append(out, slice_of_json(step));
    } else if (slice_is(verb, "hex")) {
        append_hex(out, json_string_value(json_array_get(step, 1)));
    } else if (slice_is(verb, "repeat")) {
        struct slice text = slice_of_json(json_array_get(step, 1));
        for (json_int_t left = json_integer_value(json_array_get(step, 2)); left > 0; left--) {
            buffer_append(out, text);
        }
    } else {
        return false;
    }
    return true;
}

static bool was_reported(const struct player *player, struct slice rule_id) {
    size_t index;
    json_t *finding;
    json_array_foreach(player->findings, index, finding) {
        if (slice_is(rule_id, scenario_text(finding, "rule", ""))) {
            return true;
        }
    }
    return false;
}

static void follow(struct player *player, const json_t *instruction) {
    struct slice verb = slice_of_json(json_array_get(instruction, 0));
    struct slice text = slice_of_json(json_array_get(instruction, 1));
    agui_time duration = json_integer_value(json_array_get(instruction, 1)) * MICROSECONDS_PER_MS;
    player->now += duration;
    if (slice_is(verb, "tick")) {
        agui_validator_tick(player->validator, player->now);
    } else if (slice_is(verb, "stall")) {
        agui_validator_own_time(player->validator, duration);
    } else if (slice_is(verb, "payload")) {
        agui_validator_feed_event(player->validator, text.data, text.size, 0);
    } else if (slice_is(verb, "reported")) {
        ck_assert_msg(player->way.spare_bytes || was_reported(player, text),
                      "%s was not reported in time", text.data);
    } else if (!slice_is(verb, "wait")) {
        ck_abort_msg("unknown step %s", json_dumps(instruction, JSON_ENCODE_ANY));
    }
}

void scenario_play_stream(struct player *player, const json_t *stream) {
    struct buffer unread = buffer_with_limit(SIZE_MAX / 2);
    size_t index;
    json_t *step;
    json_array_foreach(stream, index, step) {
        if (!append_step(&unread, step)) {
            flush(player, &unread);
            follow(player, step);
        } else if (player->way.split == SPLIT_AS_WRITTEN) {
            flush(player, &unread);
        }
    }
    flush(player, &unread);
    buffer_fini(&unread);
}
