/* A listening TCP socket. */
#pragma once

#include "config/settings.h"

struct listener {
    int socket;                             /* not blocking; -1 unless open */
    uint16_t port;                          /* as bound */
    char name[sizeof(struct address) + 16]; /* HOST:PORT, as bound or else as asked for */
};

/* Returns why it failed, or NULL. */
const char *listener_open(struct listener *listener, const struct address *address);
/* Whether only this machine could reach a listener at the address. */
bool listener_would_be_local(const struct address *address);
void listener_close(struct listener *listener);
