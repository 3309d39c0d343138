/* Drives streams through a proxy on loopback, and prints what they cost it as one JSON object. */
#include "load.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define USAGE                                                                                      \
    "usage: bench_load PROXY_PID PROXY_PORT AGENT_LISTENING_FD STREAMS BRIEF_STREAMS GAP_US "      \
    "REQUEST RESPONSE AGENT_IDENTITY"

enum {
    PROXY_PID = 1,
    PROXY_PORT,
    AGENT_FD,
    STREAMS,
    BRIEF_STREAMS,
    GAP_US, /* between the events of a stream; 0 for flat out */
    REQUEST_FILE,
    RESPONSE_FILE,
    AGENT_IDENTITY, /* for TLS; empty for plain HTTP */
    ARGUMENT_COUNT,
};

enum {
    GIVE_UP_SECONDS = 120,
    OPENING_AT_ONCE = 32,
    READY_AT_ONCE = 256,
    SETTLE_US = 20 * 1000,
    NS_PER_US = 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

void load_watch(struct load *load, struct endpoint *endpoint, uint32_t events) {
    if (events != endpoint->watched) {
        int change = !events ? EPOLL_CTL_DEL : endpoint->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
        struct epoll_event event = {.events = events, .data.ptr = endpoint};
        require(epoll_ctl(load->epoll, change, endpoint->fd, &event) == 0, "epoll_ctl");
        endpoint->watched = events;
    }
}

static void handle_ready(struct load *load) {
    struct epoll_event ready[READY_AT_ONCE];
    int count = epoll_wait(load->epoll, ready, READY_AT_ONCE, -1);
    for (int i = 0; i < count; i++) {
        struct endpoint *endpoint = ready[i].data.ptr;
        endpoint->on_ready(load, endpoint);
    }
}

static void await_events(struct load *load, size_t total) {
    while (load->events_received < total) {
        handle_ready(load);
    }
}

static void open_streams(struct load *load, uint16_t proxy_port) {
    for (size_t stream = 0; stream < load->stream_count; stream++) {
        await_events(load, stream < OPENING_AT_ONCE ? 0 : stream - OPENING_AT_ONCE + 1);
        client_open(load, stream, proxy_port);
    }
    await_events(load, load->stream_count);
}

static void release_all(struct load *load, size_t events_due) {
    for (size_t stream = 0; stream < load->stream_count; stream++) {
        agent_release(load, stream, events_due);
    }
}

static void only_wake(struct load *load, struct endpoint *timer) {
    (void)load;
    (void)timer;
}

/* The streams take turns at even intervals, so the proxy meets each event alone. */
static void release_paced(struct load *load, int64_t gap_ns, uint16_t proxy_port) {
    struct endpoint timer = {.fd = timerfd_create(CLOCK_MONOTONIC, 0), .on_ready = only_wake};
    load_watch(load, &timer, EPOLLIN);
    size_t turns = load->stream_count * (load->script.event_count - 2);
    size_t turn = 0;
    size_t brief_opened = 0;
    int64_t due_ns = now_ns();
    for (size_t events_due = 2; events_due < load->script.event_count; events_due++) {
        for (size_t stream = 0; stream < load->stream_count; stream++) {
            due_ns += gap_ns / (int64_t)load->stream_count;
            struct itimerspec due = {.it_value = {due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND}};
            require(timerfd_settime(timer.fd, TFD_TIMER_ABSTIME, &due, NULL) == 0, "timerfd");
            do {
                handle_ready(load);
            } while (now_ns() < due_ns);
            agent_release(load, stream, events_due);
            for (turn++; turn * load->brief_count / turns > brief_opened;) {
                client_open(load, load->stream_count + brief_opened++, proxy_port);
            }
        }
    }
    close(timer.fd);
}

/* A proxy may forward first and work afterwards. That work belongs to the phase just ended. */
static struct usage settled_usage(pid_t proxy) {
    usleep(SETTLE_US);
    return usage_of(proxy);
}

static int compare_delays(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* A stream's first and last events are left out: they wait on its opening and closing. */
static void print_delays(struct load *load) {
    size_t count = 0;
    for (size_t stream = 0; stream < load->stream_count; stream++) {
        for (size_t event = 1; event + 1 < load->script.event_count; event++) {
            load->timings_ns[count++] = load->timings_ns[stream * load->script.event_count + event];
        }
    }
    qsort(load->timings_ns, count, sizeof *load->timings_ns, compare_delays);
    int64_t median_ns = load->timings_ns[count / 2];
    int64_t p99_ns = load->timings_ns[count * 99 / 100];
    printf(",\"median_delay_us\":%.1f,\"p99_delay_us\":%.1f", (double)median_ns / NS_PER_US,
           (double)p99_ns / NS_PER_US);
}

static void measure(struct load *load, pid_t proxy, uint16_t proxy_port, int64_t gap_ns) {
    size_t streams = load->stream_count;
    size_t events = load->script.event_count;
    struct usage idle = settled_usage(proxy);
    open_streams(load, proxy_port);
    struct usage opened = settled_usage(proxy);

    if (gap_ns) {
        release_paced(load, gap_ns, proxy_port);
    } else {
        release_all(load, events - 1);
    }
    await_events(load, streams * (events - 1) + load->brief_count * events);
    struct usage streamed = settled_usage(proxy);

    release_all(load, events);
    while (load->streams_done < load_all_streams(load)) {
        handle_ready(load);
    }
    struct usage closed = settled_usage(proxy);

    int64_t streaming_ns = streamed.cpu_ns - opened.cpu_ns;
    printf("{\"cpu_ns_per_event\":%.1f", (double)streaming_ns / (double)(streams * (events - 2)));
    if (gap_ns) {
        int64_t exchanging_ns = closed.cpu_ns - idle.cpu_ns - streaming_ns;
        print_delays(load);
        printf(",\"kib_per_stream\":%.2f,\"cpu_us_per_exchange\":%.1f",
               (double)(streamed.resident_bytes - idle.resident_bytes) / 1024 / (double)streams,
               (double)exchanging_ns / NS_PER_US / (double)streams);
    }
    puts("}");
}

static long number(const char *text, long lowest) {
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < lowest) {
        fail(USAGE);
    }
    return value;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory, "allocating the streams");
    return memory;
}

int main(int argc, char **argv) {
    if (argc != ARGUMENT_COUNT) {
        fail(USAGE);
    }
    alarm(GIVE_UP_SECONDS);
    int64_t gap_ns = number(argv[GAP_US], 0) * NS_PER_US;
    struct load load = {.epoll = epoll_create1(0),
                        .stream_count = number(argv[STREAMS], 1),
                        .brief_count = number(argv[BRIEF_STREAMS], 0)};
    signal(SIGPIPE, SIG_IGN);
    load.agent_tls = *argv[AGENT_IDENTITY] ? tls_context_new(argv[AGENT_IDENTITY]) : NULL;
    script_load(&load.script, argv[REQUEST_FILE], argv[RESPONSE_FILE]);
    load.clients = allocate(load_all_streams(&load), sizeof *load.clients);
    load.agents = allocate(load_all_streams(&load), sizeof *load.agents);
    if (gap_ns) {
        load.timings_ns =
            allocate(load_all_streams(&load) * load.script.event_count, sizeof(int64_t));
    }
    struct endpoint listener = {.fd = (int)number(argv[AGENT_FD], 0), .on_ready = agent_accept};
    load_watch(&load, &listener, EPOLLIN);

    measure(&load, (pid_t)number(argv[PROXY_PID], 1), (uint16_t)number(argv[PROXY_PORT], 1),
            gap_ns);

    SSL_CTX_free(load.agent_tls);
    free(load.timings_ns);
    free(load.agents);
    free(load.clients);
    script_fini(&load.script);
    return EXIT_SUCCESS;
}
