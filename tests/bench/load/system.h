/* Clocks, sockets and failure. Any fault ends the program: a damaged load measures nothing. */
#pragma once

#include "core/base/slice.h"

#include <stdint.h>
#include <sys/types.h>

_Noreturn void fail(const char *what);
_Noreturn void fail_with_errno(const char *what);

static inline void require(bool succeeded, const char *what) {
    if (!succeeded) {
        fail_with_errno(what);
    }
}

int64_t now_ns(void);

struct usage {
    int64_t cpu_ns; /* user and system, all threads */
    int64_t resident_bytes;
};

struct usage usage_of(pid_t process);

/* Each returns what it could do without waiting. Received bytes die at the next call. */
size_t send_some(int socket, struct slice bytes);
struct slice receive_some(int socket);

/* Takes an HTTP head off the socket, as a string that dies at the next call, or returns NULL. */
const char *receive_head(int socket);
