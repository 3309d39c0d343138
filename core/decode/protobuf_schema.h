/* The form of the generated tables that describe AG-UI's protobuf messages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum pb_kind { PB_STRING, PB_BOOL, PB_ENUM, PB_INT64, PB_DOUBLE, PB_MESSAGE };

enum pb_label {
    PB_OPTIONAL, /* absent when the wire omits it */
    PB_IMPLICIT, /* empty or zero when the wire omits it */
    PB_REPEATED,
};

struct pb_field {
    const char *name;
    enum pb_kind kind;
    enum pb_label label;
    unsigned message; /* for PB_MESSAGE: an enum pb_message_id */
};

/* How closely the official decoder looks at a message's framing before it reads the message. */
enum pb_scrutiny {
    PB_UNCHECKED,
    PB_CHECKED_WHOLE,     /* once its pieces are joined */
    PB_CHECKED_PIECEWISE, /* each piece as well, and a piece may set one arm of a oneof only */
};

struct pb_message {
    const struct pb_field *fields; /* field number N is at N - 1 */
    size_t field_count;
    enum pb_scrutiny scrutiny;
    bool is_oneof;
};

/* The event that an arm of `Event` carries, and the value that its BaseEvent must give. */
struct pb_event_type {
    const char *name;
    int value;
};
