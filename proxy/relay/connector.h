/* What libcurl does for the relay: it finds an agent's address, connects, verifies TLS, and then
 * encrypts and decrypts on request. It never sees HTTP, and moves no byte unasked. */
#pragma once

#include "core/base/slice.h"
#include "proxy/relay/multi.h"
#include "proxy/routes/agent.h"

/* Makes one loop's connections to one origin. */
struct connector;

/* libcurl's part of one connection. Only this file's functions change it. */
struct link {
    struct multi_job job; /* done once it has connected, or failed to */
    struct connector *connector;
    struct link_group *group; /* NULL without TLS */
    int socket;               /* -1 until link_socket() has found it */
    int socket_error;         /* an errno, if no socket was to be had */
    bool is_looking_up;
    bool was_lookup_refused;
    char error[CURL_ERROR_SIZE]; /* libcurl's own words for a failure, or empty */
};

/* Copies what it needs of the agent. NULL when out of memory or descriptors. */
struct connector *connector_new(struct tasks *tasks, const struct agent *agent, agui_time timeout);
/* No link may be left. It does not wait for lookups. */
void connector_free(struct connector *connector);

/* Begins to connect, and schedules `owner` when the job is done. NULL when out of memory. */
struct link *link_new(struct connector *connector, struct task *owner);
/* Once it has connected. The socket is then the caller's to close, after link_free(). */
int link_socket(struct link *link);
/* A plain connection needs its link no longer than until link_socket(). */
void link_free(struct link *link);

/* The errno behind a failure to connect, or 0. */
int link_system_error(const struct link *link);
