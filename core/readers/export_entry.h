/* One exchange of a browser's export: an entry of a HAR, or a connection of AG-UI DevTools. */
#pragma once

#include "core/base/field_list.h"
#include "core/json/jvalue.h"

#include <agui/validate.h>

#define EVENT_STREAM "text/event-stream"

enum { HTTP_OK = 200 };

/* A part of the response's body that came at a time of its own. */
struct body_piece {
    size_t size;
    agui_time at; /* since the request */
    int64_t line; /* of the file */
};

struct export_entry {
    struct buffer method; /* with a NUL past its size, like `path`; empty if it is not known */
    struct buffer path;
    struct fields request_headers; /* those that the validator uses */
    struct buffer request_body;
    int status; /* 0 if no response came */
    bool lacks_response_head;
    struct fields response_headers;
    struct buffer body;
    struct buffer pieces; /* of struct body_piece; the last takes what they leave of the body */
    agui_ending ending;
    const char *body_fault;  /* why the response's body is not whole, or NULL */
    int64_t started_unix_ms; /* 0 if unknown */
    agui_time head_at;       /* since the request */
    int64_t line;            /* of the file, for what has none of its own */
};

struct export_entry export_entry_new(int64_t line);
void export_entry_fini(struct export_entry *entry);

/* False if memory ran out at any time since export_entry_new(). */
bool export_entry_is_whole(const struct export_entry *entry);

/* Takes two JSON strings. Of the URL it keeps the path. */
void export_entry_set_target(struct export_entry *entry, struct jvalue method, struct jvalue url);

/* Appends an SSE frame with a line for each line of `text`. `field` is "data: ", or ": ". */
void export_entry_add_frame(struct export_entry *entry, const char *field, struct slice text);
void export_entry_add_piece(struct export_entry *entry, struct body_piece piece);

/* A duration from an export, where -1 or anything absurd stands for "unknown" and gives 0. */
agui_time export_duration(double milliseconds);
