/* The answers about a recorded exchange, once its capture has been found. */
#pragma once

#include "proxy/admin/recorded.h"
#include "proxy/admin/request.h"

/* It borrows all that it points to. */
struct question {
    const struct request *request;
    int64_t id;
    struct slice capture;
    bool is_redacted;
    enum conversation_view view;
    int64_t event; /* the one asked for, or the first */
    int64_t count;
};

typedef struct answer recorded_answer(const struct question *question);

recorded_answer answer_capture, answer_conversation, answer_events, answer_request;
