/* One request to the admin port, and its answer, which is printed whole before any is sent. */
#pragma once

#include "core/base/queue.h"

#include <jansson.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define JSON_TYPE "application/json"

/* What a request is answered with, other than the body. */
struct answer {
    unsigned status;
    const char *content_type;
    char file_name[64]; /* if it is to be saved; our own text, never a peer's */
};

/* Who may ask for a page, and which thread prints it. */
enum page_kind {
    PAGE_PROBE,    /* anyone, under any host name; never waits and is never refused */
    PAGE_GUARDED,  /* needs a trusted host name, and the token if there is one */
    PAGE_HISTORY,  /* the same, on the query thread, since it may wait for the disk */
    PAGE_RECORDED, /* the same again, and it has prompts */
};

struct request;
typedef struct answer print_fn(const struct request *request);

/* A table of these ends with one that has no path. */
struct page {
    const char *path;
    print_fn *print;
    enum page_kind kind;
};

/* One thread at a time has it. It dies when its answer has been sent or its connection closes. */
struct request {
    const struct sinks *sinks;
    struct router *router;
    bool is_ready; /* the proxy takes traffic */
    struct MHD_Connection *connection;
    const char *path;
    const struct page *page;
    FILE *out;                       /* while it is being printed */
    const atomic_bool *is_cancelled; /* on the query thread: long work should give up */

    struct answer answer; /* its status is 0 until it has been printed */
    char *body;           /* NULL if there was no memory for it */
    size_t size;
    atomic_size_t *unsent_bytes; /* of all large answers */
    size_t charged_bytes;
    STAILQ_ENTRY(request) link; /* while it waits for the query thread */
};

/* Gives it its answer. While too many large ones wait for slow readers, a large one becomes 503. */
void request_print(struct request *request, print_fn *print);
enum MHD_Result request_send(const struct request *request);
/* Takes NULL too. */
void request_free(struct request *request);

/* The rest is for pages. */

/* Of the query string. NULL if it is absent or empty. */
const char *request_argument(const struct request *request, const char *name);
/* False unless the argument is a whole number from `lowest` on, or absent, which leaves `number` as
 * it is. One that is too large counts as the largest. */
bool request_number(const struct request *request, const char *name, int64_t lowest,
                    int64_t *number);
/* False unless the argument is `true`, `false` or absent. */
bool request_switch(const struct request *request, const char *name, bool *is_on);

struct answer answer_text(const struct request *request, unsigned status, const char *text);
/* Steals the value. NULL stands for a lack of memory. */
struct answer answer_json(const struct request *request, json_t *value);
/* {"error": "A sentence."} */
__attribute__((format(printf, 3, 4))) struct answer
answer_error(const struct request *request, unsigned status, const char *format, ...);
