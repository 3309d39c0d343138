/* Limits and causes. tests/protobuf/ compares the JSON with the official decoder's. */
#include "core/decode/protobuf.h"
#include "support/suite.h"

#include <stdlib.h>

enum { ROOMY = 64 * 1024 * 1024 };
enum { TAG_SNAPSHOT_EVENT = 0x3a, TAG_SNAPSHOT = 0x12, TAG_LIST = 0x32, TAG_ITEM = 0x0a };

#define FRAME(literal)                                                                             \
    { literal, sizeof(literal) - 1 }
#define TEXT_END_BASE "\x0a\x02\x08\x02"
#define SNAPSHOT_BASE "\x0a\x02\x08\x06"

static const struct {
    struct slice frame;
    enum protobuf_status status;
    const char *text; /* the JSON, or part of the cause */
} CASES[] = {
    {FRAME("\x1a\x04" TEXT_END_BASE), PROTOBUF_OK,
     "{\"type\":\"TEXT_MESSAGE_END\",\"messageId\":\"\"}"},
    {FRAME("\x1a\x0a" TEXT_END_BASE "\x12\x04\xff\"\n\x00"), PROTOBUF_OK,
     "{\"type\":\"TEXT_MESSAGE_END\",\"messageId\":\"\xff\\\"\\n\\u0000\"}"},
    {FRAME("\x3a\x0f" SNAPSHOT_BASE "\x12\x09\x11\0\0\0\0\0\0\xf8\x3f"), PROTOBUF_OK,
     "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":1.5}"},
    {FRAME("\x3a\x1b" SNAPSHOT_BASE "\x12\x15\x2a\x13\x0a\x11\x0a\x09__proto__\x12\x04\x1a\x02hi"),
     PROTOBUF_OK, "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{}}"},
    /* A Value in two pieces, cut in the middle of its string. */
    {FRAME("\x3a\x0c" SNAPSHOT_BASE "\x12\x03\x1a\x02h\x12\x01i"), PROTOBUF_OK,
     "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":\"hi\"}"},
    {FRAME("\x82\x02\x04" TEXT_END_BASE), PROTOBUF_UNKNOWN_ARM, NULL},
    {FRAME("\x82\x02\x01\xff"), PROTOBUF_MALFORMED, "past the end"},
    {FRAME(""), PROTOBUF_MALFORMED, "no event"},
    {FRAME("\x1a\x00"), PROTOBUF_MALFORMED, "no BaseEvent"},
    {FRAME("\x1a\x04" SNAPSHOT_BASE), PROTOBUF_MALFORMED, "type in its BaseEvent"},
    {FRAME("\x1a\x05" TEXT_END_BASE), PROTOBUF_MALFORMED, "past the end"},
    {FRAME("\x1a\x04" TEXT_END_BASE "\x3a\x04" SNAPSHOT_BASE), PROTOBUF_MALFORMED, "two arms"},
    {FRAME("\x18\x01"), PROTOBUF_MALFORMED, "not encoded as a message"},
    {FRAME("data: {}\n\n"), PROTOBUF_MALFORMED, "illegal field tag"},
    {FRAME("\x1a\x0d\x0a\x0b\x08\x02\x10\x80\x80\x80\x80\x80\x80\x80\x10"), PROTOBUF_MALFORMED,
     "safe range"},
};

START_TEST(gives_the_json_or_the_cause)
{
    struct buffer json = buffer_with_limit(ROOMY);
    const char *cause;
    ck_assert_int_eq(protobuf_event_to_json(CASES[_i].frame, &json, &cause), CASES[_i].status);
    if (CASES[_i].status == PROTOBUF_OK) {
        buffer_append(&json, SLICE("\0"));
        ck_assert_str_eq(json.data, CASES[_i].text);
    } else if (CASES[_i].text) {
        ck_assert_msg(strstr(cause, CASES[_i].text), "the cause is: %s", cause);
    }
    buffer_fini(&json);
}
END_TEST

START_TEST(json_may_fill_its_buffer_exactly)
{
    size_t needed = strlen(CASES[0].text);
    struct buffer json = buffer_with_limit(needed - (size_t)_i);
    const char *cause;
    ck_assert_int_eq(protobuf_event_to_json(CASES[0].frame, &json, &cause),
                     _i ? PROTOBUF_NO_ROOM : PROTOBUF_OK);
    ck_assert_int_eq(json.status, _i ? BUFFER_FULL : BUFFER_OK);
    buffer_fini(&json);
}
END_TEST

/* Makes all of `message` the payload of one field. */
static void wrap(struct buffer *message, char tag) {
    char head[8] = {tag};
    size_t head_size = 1;
    size_t length = message->size;
    for (; length >= 0x80; length >>= 7) {
        head[head_size++] = (char)(length | 0x80);
    }
    head[head_size++] = (char)length;
    ck_assert(buffer_reserve(message, head_size));
    memmove(message->data + head_size, message->data, message->size);
    memcpy(message->data, head, head_size);
    message->size += head_size;
}

/* Decodes, and frees, a google.protobuf.Value as the snapshot of a STATE_SNAPSHOT. */
static enum protobuf_status decode_snapshot(struct buffer *value, enum buffer_status *room) {
    wrap(value, TAG_SNAPSHOT);
    buffer_append(value, SLICE(SNAPSHOT_BASE));
    wrap(value, TAG_SNAPSHOT_EVENT);
    struct buffer json = buffer_with_limit(ROOMY);
    const char *cause;
    enum protobuf_status status = protobuf_event_to_json(buffer_slice(value), &json, &cause);
    *room = json.status;
    buffer_fini(&json);
    buffer_fini(value);
    return status;
}

START_TEST(depth_is_bounded)
{
    enum { DEPTH_OF_SNAPSHOT = 2 };
    struct buffer value = buffer_with_limit(ROOMY);
    for (int levels = PROTOBUF_MAX_DEPTH - DEPTH_OF_SNAPSHOT + _i; levels > 0; levels--) {
        wrap(&value, levels % 2 ? TAG_LIST : TAG_ITEM);
    }
    enum buffer_status room;
    ck_assert_int_eq(decode_snapshot(&value, &room), _i ? PROTOBUF_TOO_DEEP : PROTOBUF_OK);
}
END_TEST

START_TEST(the_number_of_fields_is_bounded)
{
    enum { FIELDS_AROUND_THE_ITEMS = 7 };
    struct buffer value = buffer_with_limit(ROOMY);
    for (int items = PROTOBUF_MAX_FIELDS - FIELDS_AROUND_THE_ITEMS + _i; items > 0; items--) {
        buffer_append(&value, SLICE("\x0a\x00"));
    }
    wrap(&value, TAG_LIST);
    enum buffer_status room;
    ck_assert_int_eq(decode_snapshot(&value, &room), _i ? PROTOBUF_NO_ROOM : PROTOBUF_OK);
    ck_assert_int_eq(room, _i ? BUFFER_FULL : BUFFER_OK);
}
END_TEST

START_TEST(merging_at_every_level_is_bounded)
{
    enum { TAG_STRING = 0x1a, LISTS = 100, STRING_BYTES = 100 * 1000 };
    struct buffer value = buffer_with_limit(ROOMY);
    while (_i && value.size < STRING_BYTES) {
        buffer_append(&value, SLICE("long"));
    }
    wrap(&value, TAG_STRING);
    for (int i = 0; i < LISTS; i++) {
        wrap(&value, TAG_ITEM);
        wrap(&value, TAG_LIST);
        buffer_append(&value, SLICE("\x32\x00")); /* a second, empty piece of the list */
    }
    enum buffer_status room;
    ck_assert_int_eq(decode_snapshot(&value, &room), _i ? PROTOBUF_TOO_DEEP : PROTOBUF_OK);
}
END_TEST

START_TEST(endless_groups_do_not_exhaust_the_stack)
{
    enum { GROUPS = 1000 * 1000, TAG_GROUP = 0x7b };
    char *groups = malloc(GROUPS);
    ck_assert_ptr_nonnull(groups);
    memset(groups, TAG_GROUP, GROUPS);
    struct buffer json = buffer_with_limit(ROOMY);
    const char *cause;
    enum protobuf_status status =
        protobuf_event_to_json((struct slice){groups, GROUPS}, &json, &cause);
    free(groups);
    ck_assert_int_eq(status, PROTOBUF_MALFORMED);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, gives_the_json_or_the_cause, 0, COUNT_OF(CASES));
    /* In these, round 0 is within the limit and round 1 is past it. */
    tcase_add_loop_test(tests, json_may_fill_its_buffer_exactly, 0, 2);
    tcase_add_loop_test(tests, depth_is_bounded, 0, 2);
    tcase_add_loop_test(tests, the_number_of_fields_is_bounded, 0, 2);
    tcase_add_loop_test(tests, merging_at_every_level_is_bounded, 0, 2);
    tcase_add_test(tests, endless_groups_do_not_exhaust_the_stack);
}
