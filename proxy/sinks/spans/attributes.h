/* A list of attributes in room that the caller gives. It borrows their keys and texts. */
#pragma once

#include <otlp.pb-c.h>
#include <stdbool.h>

struct attribute {
    Otlp__Attribute pair;
    Otlp__Value value;
};

struct attributes {
    struct attribute *room;
    Otlp__Attribute **list; /* for a message */
    size_t capacity;
    size_t count;
};

/* From two arrays of one length. */
#define ATTRIBUTES_IN(room, list)                                                                  \
    ((struct attributes){room, list, sizeof(room) / sizeof(struct attribute), 0})

/* `text` is valid UTF-8. If it is NULL or empty, nothing is added. */
void attributes_text(struct attributes *attributes, const char *key, const char *text);
void attributes_truth(struct attributes *attributes, const char *key, bool truth);
void attributes_integer(struct attributes *attributes, const char *key, int64_t integer);
void attributes_real(struct attributes *attributes, const char *key, double real);
