#include "proxy/relay/worker.h"

#include "proxy/relay/front.h"
#include "proxy/system/heap.h"

#include <pthread.h>
#include <stdlib.h>

enum { LONGEST_TICK_MS = 250, DRAINING_TICK_MS = 20 };

enum order { ORDER_SERVE, ORDER_DRAIN, ORDER_STOP };

struct worker {
    uv_loop_t loop;
    struct tasks tasks;
    struct pool pool;
    struct backlog backlog;
    struct exchanges exchanges;
    struct front front;

    uint64_t tick_ms;
    uv_timer_t tick_timer;
    uv_idle_t keep_awake;
    uv_check_t after_poll;
    uv_timer_t beat_timer;
    uv_prepare_t before_poll;

    pthread_t thread;
    uv_async_t order_signal;
    _Atomic enum order order;
    atomic_bool has_finished;

    struct read_space read_space;
};

static void on_tick_due(uv_timer_t *timer);

static uint64_t tick_ms_for(agui_time shortest_window) {
    agui_time quarter_ms = shortest_window / 4 / MILLISECOND;
    return quarter_ms < 1                 ? 1
           : quarter_ms > LONGEST_TICK_MS ? LONGEST_TICK_MS
                                          : (uint64_t)quarter_ms;
}

static void schedule_tick(struct worker *worker) {
    /* A reload may have brought a shorter keepalive or stall window. */
    uint64_t needed_ms = tick_ms_for(worker->exchanges.relay->observers.router.shortest_window);
    worker->tick_ms = needed_ms < worker->tick_ms ? needed_ms : worker->tick_ms;
    uv_update_time(&worker->loop);
    uv_timer_start(&worker->tick_timer, on_tick_due, worker->tick_ms, 0);
}

static void drain(struct worker *worker) {
    clients_cut_idle(&worker->front.admission.clients, worker->order != ORDER_STOP);
    if (worker->order == ORDER_STOP) {
        exchanges_abort(&worker->exchanges, "the proxy stopped before the exchange ended");
        backlog_hurry(&worker->backlog);
    }
    if (worker->front.admission.clients.count == 0 && TAILQ_EMPTY(&worker->exchanges.open) &&
        backlog_is_idle(&worker->backlog)) {
        uv_stop(&worker->loop);
    }
}

static void on_tick(uv_check_t *check) {
    struct worker *worker = OWNER_OF(check, struct worker, after_poll);
    uv_check_stop(check);
    uv_idle_stop(&worker->keep_awake);
    agui_time now = clock_now();
    schedule_tick(worker);
    exchanges_tick(&worker->exchanges);
    front_tick(&worker->front, now);
    pool_tick(&worker->pool, now);
    if (worker->exchanges.is_draining) {
        drain(worker);
    }
    tasks_run(&worker->tasks);
}

static void do_nothing(uv_idle_t *idle) {
    (void)idle;
}

/* Timers run before the poll, but what waits to be read must be read before a silence is judged.
 * An idle handle keeps that poll from blocking. */
static void on_tick_due(uv_timer_t *timer) {
    struct worker *worker = OWNER_OF(timer, struct worker, tick_timer);
    uv_idle_start(&worker->keep_awake, do_nothing);
    uv_check_start(&worker->after_poll, on_tick);
}

static void on_beat(uv_timer_t *timer) {
    struct worker *worker = OWNER_OF(timer, struct worker, beat_timer);
    stall_clock_beat(&worker->exchanges.stalls, clock_now());
    if (TAILQ_EMPTY(&worker->exchanges.open)) {
        uv_timer_stop(timer);
    }
}

/* An idle worker has no use for beats, and is not woken for them. */
static void beat_if_busy(uv_prepare_t *prepare) {
    struct worker *worker = OWNER_OF(prepare, struct worker, before_poll);
    uint64_t interval_ms = BEAT_INTERVAL / MILLISECOND;
    if (!TAILQ_EMPTY(&worker->exchanges.open) &&
        !uv_is_active((uv_handle_t *)&worker->beat_timer)) {
        uv_timer_start(&worker->beat_timer, on_beat, 0, interval_ms);
    }
}

static void on_order(uv_async_t *order_signal) {
    struct worker *worker = OWNER_OF(order_signal, struct worker, order_signal);
    worker->exchanges.is_draining = true;
    front_stop_accepting(&worker->front);
    worker->tick_ms = worker->tick_ms < DRAINING_TICK_MS ? worker->tick_ms : DRAINING_TICK_MS;
    schedule_tick(worker);
}

static void *run(void *argument) {
    struct worker *worker = argument;
    pthread_setname_np(pthread_self(), "agui-worker");
    heap_make_room();
    schedule_tick(worker);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    worker->has_finished = true;
    return NULL;
}

static void worker_free(struct worker *worker) {
    front_close(&worker->front);
    pool_close(&worker->pool);
    tasks_close(&worker->tasks);
    uv_close((uv_handle_t *)&worker->tick_timer, NULL);
    uv_close((uv_handle_t *)&worker->keep_awake, NULL);
    uv_close((uv_handle_t *)&worker->after_poll, NULL);
    uv_close((uv_handle_t *)&worker->beat_timer, NULL);
    uv_close((uv_handle_t *)&worker->before_poll, NULL);
    if (worker->order_signal.loop) {
        uv_close((uv_handle_t *)&worker->order_signal, NULL);
    }
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    free(worker);
}

struct worker *worker_start(struct relay *relay, size_t index) {
    struct worker *worker = calloc(1, sizeof *worker);
    if (!worker || uv_loop_init(&worker->loop) != 0) {
        free(worker);
        return NULL;
    }
    uv_loop_t *loop = &worker->loop;
    worker->tick_ms = LONGEST_TICK_MS;
    worker->exchanges = (struct exchanges){
        .relay = relay,
        .tasks = &worker->tasks,
        .pool = &worker->pool,
        .read_space = &worker->read_space,
        .backlog = &worker->backlog,
    };
    TAILQ_INIT(&worker->exchanges.open);
    backlog_init(&worker->backlog, loop, &relay->observers, index,
                 relay->settings->max_backlog_bytes);
    tasks_init(&worker->tasks, loop);
    pool_init(&worker->pool, &worker->tasks, relay->settings->connect_timeout);
    uv_timer_init(loop, &worker->tick_timer);
    uv_idle_init(loop, &worker->keep_awake);
    uv_check_init(loop, &worker->after_poll);
    uv_timer_init(loop, &worker->beat_timer);
    uv_prepare_init(loop, &worker->before_poll);
    uv_prepare_start(&worker->before_poll, beat_if_busy);
    bool good = front_init(&worker->front, loop, &worker->exchanges) &&
                uv_async_init(loop, &worker->order_signal, on_order) == 0 &&
                pthread_create(&worker->thread, NULL, run, worker) == 0;
    if (!good) {
        worker_free(worker);
        return NULL;
    }
    return worker;
}

static void give_order(struct worker *worker, enum order order) {
    worker->order = order;
    uv_async_send(&worker->order_signal);
}

void worker_drain(struct worker *worker) {
    give_order(worker, ORDER_DRAIN);
}

bool worker_has_finished(const struct worker *worker) {
    return worker->has_finished;
}

void worker_stop(struct worker *worker) {
    give_order(worker, ORDER_STOP);
    pthread_join(worker->thread, NULL);
    worker_free(worker);
}
