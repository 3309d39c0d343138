#include "proxy/relay/pool.h"

#include "proxy/common/clock.h"

#include <stdlib.h>

enum {
    REUSABLE_LIFETIME = 60 * SECOND,
    CLOSING_LIFETIME = SECOND / 2,
    /* It holds the address, the parsed CA file and a TLS session, and a reload may orphan it. */
    DESTINATION_LIFETIME = 600 * SECOND,
    MAX_UNUSED_DESTINATIONS = 16,
};

struct destination {
    struct pool *pool;
    struct connector *connector;
    bool is_tls;
    size_t connections; /* idle ones too */
    agui_time unused_since;
    LIST_ENTRY(destination) place; /* the latest to be asked for comes first */
    char key[];
};

void pool_init(struct pool *pool, struct tasks *tasks, agui_time connect_timeout) {
    *pool = (struct pool){
        .tasks = tasks,
        .connect_timeout = connect_timeout,
        .reusable = {.lifetime = REUSABLE_LIFETIME, .manner = CLOSE_THEN_RESET},
        .closing = {.lifetime = CLOSING_LIFETIME, .manner = CLOSE_BY_RESET},
    };
    TAILQ_INIT(&pool->reusable.queue);
    TAILQ_INIT(&pool->closing.queue);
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
    *destination =
        (struct destination){.pool = pool, .connector = connector, .is_tls = agent->origin.is_tls};
    memcpy(destination->key, agent->connection_key, key_size);
    return destination;
}

static struct destination *destination_of(struct pool *pool, const struct agent *agent) {
    struct destination *destination = NULL;
    LIST_FOREACH(destination, &pool->destinations, place) {
        if (strcmp(destination->key, agent->connection_key) == 0) {
            LIST_REMOVE(destination, place);
            break;
        }
    }
    destination = destination ? destination : destination_new(pool, agent);
    if (destination) {
        LIST_INSERT_HEAD(&pool->destinations, destination, place);
    }
    return destination;
}

static struct connection *open_to(struct destination *destination, struct task *owner) {
    struct connection *connection = connection_new(destination->pool->tasks, destination->connector,
                                                   destination->is_tls, owner);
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

void pool_drop(struct connection *connection, enum close_manner manner) {
    connection->destination->connections--;
    connection_close(connection, manner);
}

/* ---- Idle connections ----------------------------------------------------------------------- */

static void take_out(struct idle_connections *idle, struct connection *connection) {
    TAILQ_REMOVE(&idle->queue, connection, idle_place);
    idle->count--;
    task_cancel(&connection->on_idle_event);
}

static void drop_idle(struct idle_connections *idle, struct connection *connection) {
    take_out(idle, connection);
    pool_drop(connection, idle->manner);
}

/* Under TLS, what arrives may be no more than a session ticket. */
static void check_idle(struct idle_connections *idle, struct connection *connection) {
    char byte = 0;
    if (connection_read(connection, &byte, 1) || connection->stage != CONNECTION_OPEN) {
        drop_idle(idle, connection);
    } else {
        connection_watch(connection, UV_READABLE);
    }
}

static void check_reusable(struct task *task) {
    struct connection *connection = OWNER_OF(task, struct connection, on_idle_event);
    check_idle(&connection->destination->pool->reusable, connection);
}

static void check_closing(struct task *task) {
    struct connection *connection = OWNER_OF(task, struct connection, on_idle_event);
    check_idle(&connection->destination->pool->closing, connection);
}

static void put_in(struct idle_connections *idle, struct connection *connection,
                   void (*check)(struct task *)) {
    if (idle->count == MAX_IDLE_CONNECTIONS) {
        drop_idle(idle, TAILQ_FIRST(&idle->queue));
    }
    TAILQ_INSERT_TAIL(&idle->queue, connection, idle_place);
    idle->count++;
    connection->idle_until = clock_now() + idle->lifetime;
    connection->on_idle_event.run = check;
    connection->owner = &connection->on_idle_event;
    connection_watch(connection, UV_READABLE);
}

void pool_keep(struct connection *connection) {
    put_in(&connection->destination->pool->reusable, connection, check_reusable);
}

void pool_await_close(struct connection *connection) {
    put_in(&connection->destination->pool->closing, connection, check_closing);
}

struct connection *pool_reuse(struct pool *pool, const struct agent *agent, struct task *owner) {
    struct connection *connection = NULL;
    TAILQ_FOREACH_REVERSE(connection, &pool->reusable.queue, idle_queue, idle_place) {
        if (!connection->is_readable &&
            strcmp(connection->destination->key, agent->connection_key) == 0) {
            take_out(&pool->reusable, connection);
            connection->owner = owner;
            break;
        }
    }
    return connection;
}

/* ---- Letting go ----------------------------------------------------------------------------- */

static void expire_idle(struct idle_connections *idle, agui_time now) {
    for (struct connection *oldest;
         (oldest = TAILQ_FIRST(&idle->queue)) && oldest->idle_until <= now;) {
        drop_idle(idle, oldest);
    }
}

static void expire(struct pool *pool, agui_time now, size_t max_unused) {
    expire_idle(&pool->reusable, now);
    expire_idle(&pool->closing, now);
    size_t unused = 0;
    for (struct destination *at = LIST_FIRST(&pool->destinations), *next; at; at = next) {
        next = LIST_NEXT(at, place);
        if (at->connections) {
            continue;
        }
        at->unused_since = at->unused_since ? at->unused_since : now;
        if (++unused > max_unused || now - at->unused_since > DESTINATION_LIFETIME) {
            LIST_REMOVE(at, place);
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
