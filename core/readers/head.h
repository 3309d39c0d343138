/* A response's head, from the wire or from a file. */
#pragma once

#include "core/http/response_head.h"
#include "core/readers/inspection.h"

enum { MAX_HEAD_BYTES = 256 * 1024 };

/* The caller ends it with fields_fini(). */
static inline struct response_head head_new(void) {
    return (struct response_head){.fields = fields_with_limit(2 * MAX_HEAD_BYTES),
                                  .max_bytes = MAX_HEAD_BYTES};
}

static inline bool status_is_success(int status) {
    return status >= 200 && status <= 299;
}

/* It borrows the head's fields, and has no time. */
struct step head_as_step(const struct response_head *head);

/* Says why a response with another status than 2xx cannot be checked. */
void status_explain(int status, char fault[FAILURE_BYTES]);
