#include "proxy/relay/pool.h"

#include "proxy/system/clock.h"

#include <stdlib.h>

enum {
    IDLE_LIFETIME = 60 * SECOND,
    /* Long, to keep its address, CA file and TLS session; finite, since a reload may orphan it. */
    DESTINATION_LIFETIME = 600 * SECOND,
    MAX_UNUSED_DESTINATIONS = 16,
};

/* One agent's origin, as far as connections go. */
struct destination {
    struct pool *pool;
    struct connector *connector;
    size_t connections; /* idle ones too */
    agui_time unused_since;
    LIST_ENTRY(destination) entry; /* the latest to be asked for comes first */
    char key[];
};

void pool_init(struct pool *pool, struct tasks *tasks, agui_time connect_timeout) {
    *pool = (struct pool){.tasks = tasks, .connect_timeout = connect_timeout};
    TAILQ_INIT(&pool->idle);
}

/* ---- Opening -------------------------------------------------------------------------------- */

static struct destination *destination_new(struct pool *pool, const struct agent *agent) {
    size_t key_size = strlen(agent->connection_key) + 1;
    struct destination *destination = malloc(sizeof *destination + key_size);
    struct connector *connector =
        destination ? connector_new(pool->tasks, agent, pool->connect_timeout) : NULL;
    if (!connector) {
        free(destination);
        return NULL;
    }
    *destination = (struct destination){.pool = pool, .connector = connector};
    memcpy(destination->key, agent->connection_key, key_size);
    return destination;
}

static struct destination *destination_of(struct pool *pool, const struct agent *agent) {
    struct destination *destination = NULL;
    LIST_FOREACH(destination, &pool->destinations, entry) {
        if (strcmp(destination->key, agent->connection_key) == 0) {
            LIST_REMOVE(destination, entry);
            break;
        }
    }
    destination = destination ? destination : destination_new(pool, agent);
    if (destination) {
        LIST_INSERT_HEAD(&pool->destinations, destination, entry);
    }
    return destination;
}

static struct connection *open_to(struct destination *destination, struct task *owner) {
    struct connection *connection =
        connection_new(destination->pool->tasks, destination->connector, owner);
    if (connection) {
        connection->destination = destination;
        destination->connections++;
        destination->unused_since = 0;
    }
    return connection;
}

struct connection *pool_open(struct pool *pool, const struct agent *agent, struct task *owner) {
    struct destination *destination = destination_of(pool, agent);
    return destination ? open_to(destination, owner) : NULL;
}

struct connection *pool_open_alike(const struct connection *connection) {
    return open_to(connection->destination, connection->owner);
}

void pool_drop(struct connection *connection, enum close_mode mode) {
    connection->destination->connections--;
    connection_close(connection, mode);
}

/* ---- Idle connections ----------------------------------------------------------------------- */

static void take_out(struct pool *pool, struct connection *connection) {
    TAILQ_REMOVE(&pool->idle, connection, idle_entry);
    pool->idle_count--;
    task_cancel(&connection->on_idle_event);
}

static void drop_idle(struct pool *pool, struct connection *connection) {
    take_out(pool, connection);
    pool_drop(connection, CLOSE_AND_RESET);
}

/* Under TLS, what arrives may be no more than a session ticket. */
static void check_idle(struct task *task) {
    struct connection *connection = OWNER_OF(task, struct connection, on_idle_event);
    char byte = 0;
    if (connection_read(connection, &byte, 1) || connection->stage != CONNECTION_OPEN) {
        drop_idle(connection->destination->pool, connection);
    } else {
        connection_watch(connection, UV_READABLE);
    }
}

void pool_keep(struct connection *connection) {
    struct pool *pool = connection->destination->pool;
    if (pool->idle_count == MAX_IDLE_CONNECTIONS) {
        drop_idle(pool, TAILQ_FIRST(&pool->idle));
    }
    TAILQ_INSERT_TAIL(&pool->idle, connection, idle_entry);
    pool->idle_count++;
    connection->idle_until = clock_now() + IDLE_LIFETIME;
    connection->on_idle_event.run = check_idle;
    connection->owner = &connection->on_idle_event;
    connection_watch(connection, UV_READABLE);
}

struct connection *pool_reuse(struct pool *pool, const struct agent *agent, struct task *owner) {
    struct connection *connection = NULL;
    TAILQ_FOREACH_REVERSE(connection, &pool->idle, idle_queue, idle_entry) {
        if (!connection->is_readable &&
            strcmp(connection->destination->key, agent->connection_key) == 0) {
            take_out(pool, connection);
            connection->owner = owner;
            break;
        }
    }
    return connection;
}

/* ---- Letting go ----------------------------------------------------------------------------- */

static void expire(struct pool *pool, agui_time now, size_t max_unused) {
    for (struct connection *oldest;
         (oldest = TAILQ_FIRST(&pool->idle)) && oldest->idle_until <= now;) {
        drop_idle(pool, oldest);
    }
    size_t unused = 0;
    for (struct destination *at = LIST_FIRST(&pool->destinations), *next; at; at = next) {
        next = LIST_NEXT(at, entry);
        if (at->connections) {
            continue;
        }
        at->unused_since = at->unused_since ? at->unused_since : now;
        if (++unused > max_unused || now - at->unused_since > DESTINATION_LIFETIME) {
            LIST_REMOVE(at, entry);
            connector_free(at->connector);
            free(at);
        }
    }
}

void pool_tick(struct pool *pool, agui_time now) {
    expire(pool, now, MAX_UNUSED_DESTINATIONS);
}

void pool_close(struct pool *pool) {
    expire(pool, INT64_MAX, 0);
}
