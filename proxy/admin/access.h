/* Who may read the admin port: its token, and whether other machines can reach it. */
#pragma once

#include "config/settings.h"

#include <sys/socket.h>

enum { MAX_TOKEN_BYTES = 1024 };

struct admin_access {
    char token[MAX_TOKEN_BYTES];
    size_t token_size; /* 0 without --admin-token-file */
    bool is_loopback;
};

/* Reads the token, and judges the address that `listener` is bound to. False if the proxy must not
 * start, and then `error` says why. It never quotes the file. */
bool access_init(struct admin_access *access, const struct settings *settings, int listener,
                 char error[SETTINGS_ERROR_BYTES]);

/* Whether no token is needed, or an Authorization header, which may be NULL, has it. */
bool access_is_granted(const struct admin_access *access, const char *authorization);

static inline bool access_protects_prompts(const struct admin_access *access) {
    return access->token_size || access->is_loopback;
}

/* 127.0.0.0/8, also when mapped to IPv6, and ::1. */
bool address_is_loopback(const struct sockaddr *address);
