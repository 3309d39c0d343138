#include "proxy/sinks/spans/exporter.h"

#include "core/base/queue.h"
#include "proxy/sinks/spans/collector.h"
#include "proxy/system/clock.h"

#include <stdlib.h>

enum {
    MAX_WAITING_BYTES = 8 * 1024 * 1024,
    BATCH_BYTES = 256 * 1024, /* a batch ends with the span that reaches it */
    BATCH_SPANS = 512,
    BATCH_INTERVAL = SECOND,
    MAX_RETRIES = 3,
    FIRST_BACKOFF = 400 * MILLISECOND,
    PATIENCE_AT_EXIT = 2 * SECOND,
    LONGEST_HOLD = 60 * SECOND,
    NOTICE_INTERVAL = 60 * SECOND, /* for a fault that comes and goes */
};

struct packed_span {
    STAILQ_ENTRY(packed_span) link;
    size_t size;
    char bytes[];
};

STAILQ_HEAD(span_queue, packed_span);

struct exporter {
    const struct sinks *sinks;
    struct collector collector;
    pthread_t thread;
    atomic_bool is_hurried;

    /* The thread's own. */
    bool fault_is_told;
    agui_time quiet_until;
    agui_time held_until; /* by a Retry-After that its batch could not wait for */

    pthread_mutex_t lock;
    struct span_queue waiting;
    size_t waiting_bytes;
    size_t waiting_count;
};

static size_t bytes_of(const struct packed_span *span) {
    return sizeof *span + span->size + BLOCK_OVERHEAD_BYTES;
}

/* Under the lock. */
static bool has_full_batch(const struct exporter *exporter) {
    return exporter->waiting_count >= BATCH_SPANS || exporter->waiting_bytes >= BATCH_BYTES;
}

/* ---- The thread ----------------------------------------------------------------------------- */

static bool is_stopping(const struct exporter *exporter) {
    return exporter->collector.deadline != 0;
}

static void tell(struct exporter *exporter, const char *fault) {
    const char *origin = exporter->collector.options->origin;
    if (!*fault && exporter->fault_is_told) {
        exporter->fault_is_told = false;
        sinks_notice(exporter->sinks, AGUI_SEVERITY_INFO, "otlp_export_recovered",
                     "The collector at %s takes spans again.", origin);
    } else if (*fault && !exporter->fault_is_told && clock_now() >= exporter->quiet_until) {
        exporter->fault_is_told = true;
        exporter->quiet_until = clock_now() + NOTICE_INTERVAL;
        sinks_notice(exporter->sinks, AGUI_SEVERITY_WARNING, "otlp_export_failed",
                     "Spans are lost on their way to the collector at %s: %s. "
                     "agui_spans_dropped_total counts them.",
                     origin, fault);
    }
}

/* The timeout is that of the batch, with all its attempts. */
static struct delivery deliver(struct exporter *exporter, struct slice body) {
    struct collector *collector = &exporter->collector;
    agui_time timeout = (agui_time)collector->options->timeout_ms * MILLISECOND;
    agui_time until = timeout ? clock_now() + timeout : INT64_MAX;
    for (int retries = 0;; retries++) {
        struct delivery delivery = collector_post(collector, body, until);
        agui_time now = clock_now();
        agui_time backoff = (agui_time)FIRST_BACKOFF << retries;
        backoff += now % (backoff / 4); /* so that replicas do not come back together */
        agui_time retry_at = now + (delivery.retry_after ? delivery.retry_after : backoff);
        if (!delivery.may_retry || retries == MAX_RETRIES || retry_at >= until ||
            is_stopping(exporter)) {
            exporter->held_until =
                now + (delivery.retry_after < LONGEST_HOLD ? delivery.retry_after : LONGEST_HOLD);
            return delivery;
        }
        while (clock_now() < retry_at && !is_stopping(exporter)) {
            collector_rest(collector, retry_at);
        }
    }
}

static void export(struct exporter *exporter, const struct slice spans[], size_t count) {
    struct delivery delivery = {.fault = "the proxy had to exit first"};
    if (!is_stopping(exporter) || clock_now() < exporter->collector.deadline) {
        struct buffer body = buffer_with_limit(SIZE_MAX);
        collector_write_body(&exporter->collector, spans, count, &body);
        delivery = body.status == BUFFER_OK ? deliver(exporter, buffer_slice(&body))
                                            : (struct delivery){.fault = "out of memory"};
        buffer_fini(&body);
    }
    uint64_t lost =
        *delivery.fault || delivery.rejected_spans > count ? count : delivery.rejected_spans;
    sinks_tally(exporter->sinks, TALLY_SPANS_EXPORTED, count - lost);
    sinks_tally(exporter->sinks, TALLY_SPANS_EXPORT_FAILED, lost);
    tell(exporter, delivery.rejected_spans ? "it rejected some" : delivery.fault);
}

/* Unless one is due, only a full batch is sent. False if there was none. */
static bool send_batch(struct exporter *exporter, bool is_due) {
    struct packed_span *batch[BATCH_SPANS];
    struct slice spans[BATCH_SPANS];
    size_t count = 0;
    size_t bytes = 0;
    pthread_mutex_lock(&exporter->lock);
    size_t wanted = is_due || has_full_batch(exporter) ? exporter->waiting_count : 0;
    for (; count < wanted && count < BATCH_SPANS && bytes < BATCH_BYTES; count++) {
        batch[count] = STAILQ_FIRST(&exporter->waiting);
        STAILQ_REMOVE_HEAD(&exporter->waiting, link);
        spans[count] = (struct slice){batch[count]->bytes, batch[count]->size};
        bytes += bytes_of(batch[count]);
    }
    exporter->waiting_count -= count;
    exporter->waiting_bytes -= bytes;
    pthread_mutex_unlock(&exporter->lock);
    if (count) {
        export(exporter, spans, count);
    }
    for (size_t i = 0; i < count; i++) {
        free(batch[i]);
    }
    return count > 0;
}

static void *run(void *argument) {
    struct exporter *exporter = argument;
    pthread_setname_np(pthread_self(), "agui-spans");
    for (agui_time due_at = clock_now() + BATCH_INTERVAL;;) {
        bool is_last = is_stopping(exporter);
        if (!is_last && clock_now() < exporter->held_until) {
            collector_rest(&exporter->collector, exporter->held_until);
            continue;
        }
        bool is_due = is_last || exporter->is_hurried || clock_now() >= due_at;
        due_at = is_due ? clock_now() + BATCH_INTERVAL : due_at;
        if (send_batch(exporter, is_due)) {
            continue;
        }
        if (is_last) {
            return NULL;
        }
        collector_rest(&exporter->collector, due_at);
    }
}

/* ---- Other threads -------------------------------------------------------------------------- */

static void exporter_free(struct exporter *exporter) {
    collector_fini(&exporter->collector);
    pthread_mutex_destroy(&exporter->lock);
    free(exporter);
}

struct exporter *exporter_start(const struct otlp_options *options, const struct sinks *sinks) {
    struct exporter *exporter = calloc(1, sizeof *exporter);
    if (!exporter) {
        return NULL;
    }
    exporter->sinks = sinks;
    pthread_mutex_init(&exporter->lock, NULL);
    STAILQ_INIT(&exporter->waiting);
    if (!collector_init(&exporter->collector, options) ||
        pthread_create(&exporter->thread, NULL, run, exporter) != 0) {
        exporter_free(exporter);
        return NULL;
    }
    return exporter;
}

void exporter_stop(struct exporter *exporter) {
    if (exporter) {
        exporter->collector.deadline = clock_now() + PATIENCE_AT_EXIT;
        collector_wake(&exporter->collector);
        pthread_join(exporter->thread, NULL);
        exporter_free(exporter);
    }
}

void exporter_hurry(struct exporter *exporter) {
    exporter->is_hurried = true;
    collector_wake(&exporter->collector);
}

void exporter_add(struct exporter *exporter, const Otlp__Span *span) {
    struct packed_span *packed = malloc(sizeof *packed + otlp__span__get_packed_size(span));
    if (!packed) {
        sinks_tally(exporter->sinks, TALLY_SPANS_LIMIT, 1);
        return;
    }
    packed->size = otlp__span__pack(span, (uint8_t *)packed->bytes);
    pthread_mutex_lock(&exporter->lock);
    bool was_full = has_full_batch(exporter);
    bool has_room = exporter->waiting_bytes + bytes_of(packed) <= MAX_WAITING_BYTES;
    if (has_room) {
        STAILQ_INSERT_TAIL(&exporter->waiting, packed, link);
        exporter->waiting_bytes += bytes_of(packed);
        exporter->waiting_count++;
    }
    bool is_due = !was_full && (exporter->is_hurried || has_full_batch(exporter));
    pthread_mutex_unlock(&exporter->lock);
    if (!has_room) {
        free(packed);
        sinks_tally(exporter->sinks, TALLY_SPANS_BACKLOG, 1);
    } else if (is_due) {
        collector_wake(&exporter->collector);
    }
}
