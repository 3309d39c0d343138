/* Answers a request from a collection: with the exchange that fits, or with why none does. */
#pragma once

#include "proxy/cmd/mock/server.h"
#include "proxy/cmd/mock/threads.h"

struct answerer {
    struct collection collection;
    struct threads threads;
};

/* The `answer` of a struct mock_server, whose `user` is a struct answerer. */
void answer_from_collection(void *user, struct call *call);
