/* One loop's connections to its agents: it opens them, and takes them back when their exchange is
 * over, to use again or to close. */
#pragma once

#include "proxy/relay/connection.h"

enum { MAX_IDLE_CONNECTIONS = 32 };

struct pool {
    struct tasks *tasks;
    agui_time connect_timeout;
    LIST_HEAD(, destination) destinations;
    TAILQ_HEAD(idle_queue, connection) idle; /* oldest first */
    size_t idle_count;
};

void pool_init(struct pool *pool, struct tasks *tasks, agui_time connect_timeout);
/* Every connection must be back. The loop must run once more to let go of the handles. */
void pool_close(struct pool *pool);
/* Drops what has been idle for too long. */
void pool_tick(struct pool *pool, agui_time now);

/* The caller holds a connection from these three until pool_keep() or pool_drop(). */

/* NULL when out of memory or descriptors. The agent is not kept. */
struct connection *pool_open(struct pool *pool, const struct agent *agent, struct task *owner);
/* Another one to where `connection` leads. */
struct connection *pool_open_alike(const struct connection *connection);
/* An open one that may have died unseen, or NULL. */
struct connection *pool_reuse(struct pool *pool, const struct agent *agent, struct task *owner);

/* It is open, and ready for another request. */
void pool_keep(struct connection *connection);
void pool_drop(struct connection *connection, enum close_mode mode);
