/* A surface as an outline for people: a row for each component, as the renderer would nest and
 * repeat them. Unlike a finding, it holds what the user was shown. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { ROW_MOST_VALUES = 8, ROW_NAME_CAPACITY = 96, ROW_VALUE_CAPACITY = 240 };

/* All text in a row is NUL-terminated valid UTF-8, cut to fit, and may have controls in it. */
struct row_value {
    char name[ROW_NAME_CAPACITY];
    char text[ROW_VALUE_CAPACITY]; /* empty if a binding is blank, or its data is not known */
    char path[ROW_NAME_CAPACITY];  /* of a binding or template */
    bool is_bound;
    bool is_blank;  /* the data is known, and has nothing there */
    bool is_quoted; /* the text is a string's */
};

struct row {
    size_t depth; /* 0 for the surface itself, which comes first */
    char id[ROW_NAME_CAPACITY];
    char type[ROW_NAME_CAPACITY];
    const char *note; /* in our own words, such as "missing"; or NULL */
    const char *ids;  /* how findings about it begin, up to and with the first ": "; or NULL */
    bool is_repeat;   /* of a surface: it looks as it did when it was last drawn */
    size_t value_count;
    size_t values_left_out; /* past ROW_MOST_VALUES */
    struct row_value values[ROW_MOST_VALUES];
};

/* The row is valid during the call. For a surface, it returns whether its rows are wanted. */
typedef bool row_visitor(void *context, const struct row *row);
