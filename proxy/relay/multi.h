/* libcurl's multi interface on a libuv loop. */
#pragma once

#include "proxy/relay/tasks.h"

#include <curl/curl.h>
#include <stdbool.h>

struct multi;

struct multi_job {
    CURL *easy;
    struct task *owner; /* scheduled when it is done */
    bool is_done;
    CURLcode result;
};

/* With `tries_unpolled`, each socket is tried once before it is polled: for jobs that may need no
 * answer from the agent. NULL when out of memory or descriptors. */
struct multi *multi_new(struct tasks *tasks, bool tries_unpolled);
/* Accepts NULL. No job may be left. The memory goes on the loop's next turn. */
void multi_free(struct multi *multi);

/* `job` has its `easy` and `owner`, and stays where it is until it is removed. */
bool multi_add(struct multi *multi, struct multi_job *job);
/* Accepts a job that was never added. The easy handle stays the caller's. */
void multi_remove(struct multi *multi, struct multi_job *job);
