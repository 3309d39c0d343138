#include "proxy/sinks/log/writer.h"

#include "core/base/buffer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { REST_MS = 10, PATIENCE_SECONDS = 1 };

struct writer {
    int descriptor;
    pthread_t thread;
    struct buffer writing; /* the thread's own */
    _Atomic uint64_t written_bytes;
    _Atomic uint64_t dropped;
    _Atomic uint64_t dropped_at_last_success;

    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct buffer waiting;
    bool is_stopping;
};

/* Whole lines up to PIPE_BUF go into a pipe at once or not at all, so neither another writer nor an
 * exit with a stuck reader leaves half a line. */
static size_t next_write_size(struct slice text) {
    const char *last = text.size > PIPE_BUF ? memrchr(text.data, '\n', PIPE_BUF) : NULL;
    return last ? (size_t)(last + 1 - text.data) : text.size < PIPE_BUF ? text.size : PIPE_BUF;
}

static ssize_t write_some(int descriptor, struct slice text) {
    ssize_t written = write(descriptor, text.data, next_write_size(text));
    if (written < 0 && (errno == EAGAIN || errno == EINTR)) {
        poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        return 0;
    }
    return written;
}

static void write_all(struct writer *writer, struct slice text) {
    while (text.size) {
        ssize_t written = write_some(writer->descriptor, text);
        if (written < 0) {
            writer->dropped += (uint64_t)count_line_ends(text);
            return;
        }
        writer->written_bytes += (uint64_t)written;
        text = slice_after(text, (size_t)written);
    }
    writer->dropped_at_last_success = writer_dropped(writer);
}

/* False once there is nothing left and nothing to come. */
static bool take_waiting(struct writer *writer) {
    pthread_mutex_lock(&writer->lock);
    while (!writer->waiting.size && !writer->is_stopping) {
        pthread_cond_wait(&writer->has_work, &writer->lock);
    }
    struct buffer empty = writer->writing;
    writer->writing = writer->waiting;
    writer->waiting = empty;
    pthread_mutex_unlock(&writer->lock);
    return writer->writing.size > 0;
}

static void *run(void *argument) {
    struct writer *writer = argument;
    pthread_setname_np(pthread_self(), "agui-log");
    while (take_waiting(writer)) {
        write_all(writer, buffer_slice(&writer->writing));
        buffer_clear(&writer->writing);
        /* Under load, lines now gather and no worker pays for waking this thread. */
        poll(NULL, 0, REST_MS);
    }
    return NULL;
}

static void writer_free(struct writer *writer) {
    pthread_cond_destroy(&writer->has_work);
    pthread_mutex_destroy(&writer->lock);
    buffer_fini(&writer->writing);
    buffer_fini(&writer->waiting);
    free(writer);
}

struct writer *writer_start(int descriptor, size_t queue_bytes) {
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        return NULL;
    }
    writer->descriptor = descriptor;
    writer->writing = writer->waiting = buffer_with_limit(queue_bytes);
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->has_work, NULL);
    if (pthread_create(&writer->thread, NULL, run, writer) != 0) {
        writer_free(writer);
        return NULL;
    }
    return writer;
}

static bool join_while_it_progresses(struct writer *writer) {
    for (;;) {
        uint64_t before = writer->written_bytes;
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += PATIENCE_SECONDS;
        if (pthread_timedjoin_np(writer->thread, NULL, &deadline) == 0) {
            return true;
        }
        if (writer->written_bytes == before) {
            return false;
        }
    }
}

void writer_stop(struct writer *writer) {
    pthread_mutex_lock(&writer->lock);
    writer->is_stopping = true;
    pthread_cond_signal(&writer->has_work);
    pthread_mutex_unlock(&writer->lock);
    if (join_while_it_progresses(writer)) {
        writer_free(writer);
    } else {
        pthread_detach(writer->thread);
    }
}

bool writer_add(struct writer *writer, struct slice lines) {
    pthread_mutex_lock(&writer->lock);
    bool added = buffer_append(&writer->waiting, lines);
    writer->waiting.status = BUFFER_OK; /* a shorter line may still fit */
    pthread_mutex_unlock(&writer->lock);
    if (added) {
        pthread_cond_signal(&writer->has_work);
    } else {
        writer->dropped += (uint64_t)count_line_ends(lines);
    }
    return added;
}

void writer_count_drop(struct writer *writer) {
    writer->dropped++;
}

uint64_t writer_dropped(const struct writer *writer) {
    return writer->dropped;
}

bool writer_is_keeping_up(const struct writer *writer) {
    return writer->dropped == writer->dropped_at_last_success;
}
