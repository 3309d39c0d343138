#include "proxy/sinks/captures/captures.h"

#include "core/json/build.h"
#include "proxy/record/verdict.h"
#include "proxy/sinks/captures/folder.h"
#include "proxy/system/timestamp.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MAX_WAITING = 1024 };

struct job {
    STAILQ_ENTRY(job) link;
    struct record *record; /* taken from the sinks */
    char settings[];       /* a copy, since the record has them only until its close */
};

struct captures {
    const struct settings *settings;
    const struct sinks *sinks;
    int last_error; /* of the disk; the thread's alone */

    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, job) waiting;
    size_t waiting_count;
    bool is_stopping;
};

/* ---- The thread ----------------------------------------------------------------------------- */

/* As JSON for the caller to free; NULL when out of memory. */
static char *describe(const struct record *record) {
    const agui_summary *summary = &record->state.summary;
    json_t *exchange = json_pack(
        "{ss ss ss ss ss ss* ss* ss sI sI sI sI ss* ss}", "time",
        timestamp_of(record->transcriber->started_unix_ms).text, "requestId", record->request_id,
        "route", record->state.route, "method", record->method, "path", record->path, "threadId",
        summary->thread_id, "runId", summary->run_id, "outcome",
        agui_outcome_name(summary->outcome), "events", (json_int_t)summary->events, "errors",
        (json_int_t)summary->errors, "warnings", (json_int_t)summary->warnings, "info",
        (json_int_t)summary->info, "error", record->error, "proxyVersion", agui_version());
    if (summary->symptoms) {
        exchange = object_with(exchange, "symptoms", json_integer((json_int_t)summary->symptoms));
    }
    char *text = json_dumps(exchange, CAPTURE_JSON_FLAGS);
    json_decref(exchange);
    return text;
}

static enum capture_result render(const struct job *job, struct buffer *content) {
    char *exchange = describe(job->record);
    if (!exchange) {
        return CAPTURE_NO_MEMORY;
    }
    struct capture capture = job->record->transcriber->capture;
    capture.exchange = slice_of(exchange);
    capture.settings = slice_of(job->settings);
    bool is_whole = capture_write(&capture, content);
    free(exchange);
    if (content->status != BUFFER_OK) {
        return content->status == BUFFER_FULL ? CAPTURE_TOO_LARGE : CAPTURE_NO_MEMORY;
    }
    return is_whole ? CAPTURE_WHOLE : CAPTURE_CUT;
}

/* Returns the file's path, for the caller to free, or else NULL and changes the result. */
static char *store(struct captures *captures, struct slice content, enum capture_result *result) {
    const char *folder = captures->settings->capture_folder;
    char *path = malloc(strlen(folder) + 1 + CAPTURE_NAME_BYTES);
    if (!path) {
        *result = CAPTURE_NO_MEMORY;
        return NULL;
    }
    char *name = stpcpy(path, folder);
    name = name[-1] == '/' ? name : stpcpy(name, "/");
    int error = folder_add(folder, content, captures->settings->capture_max_files, name);
    /* A fault that lasts is explained once; each exchange's line still shows it. */
    if (error && error != captures->last_error) {
        sinks_notice(captures->sinks, AGUI_SEVERITY_ERROR, "capture_failed",
                     "Cannot write a capture to %s: %s.", folder, strerror(error));
    }
    captures->last_error = error;
    if (error) {
        *result = CAPTURE_WRITE_FAILED;
        free(path);
        return NULL;
    }
    return path;
}

static void save(struct captures *captures, const struct job *job) {
    struct buffer content = buffer_with_limit(captures->settings->capture_max_bytes);
    enum capture_result result = render(job, &content);
    char *path =
        result < CAPTURE_TOO_LARGE ? store(captures, buffer_slice(&content), &result) : NULL;
    buffer_fini(&content);
    record_note_capture(job->record, result, path);
    sinks_give_back(captures->sinks, job->record);
}

/* NULL once the captures are stopping and none is left. */
static struct job *await_job(struct captures *captures) {
    pthread_mutex_lock(&captures->lock);
    while (STAILQ_EMPTY(&captures->waiting) && !captures->is_stopping) {
        pthread_cond_wait(&captures->changed, &captures->lock);
    }
    struct job *job = STAILQ_FIRST(&captures->waiting);
    if (job) {
        STAILQ_REMOVE_HEAD(&captures->waiting, link);
        captures->waiting_count--;
    }
    pthread_mutex_unlock(&captures->lock);
    return job;
}

static void *run(void *captures) {
    /* Past `ulimit -f`, a write must fail and not end the process. */
    sigset_t too_large;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, NULL);
    for (struct job *job; (job = await_job(captures));) {
        save(captures, job);
        free(job);
    }
    return NULL;
}

/* ---- Other threads -------------------------------------------------------------------------- */

const char *captures_prepare(const struct settings *settings) {
    json_t *name = json_string(settings->capture_folder);
    bool is_utf8 = name != NULL;
    json_decref(name);
    return is_utf8 ? folder_prepare(settings->capture_folder)
                   : "the name is not UTF-8, so the log could not show it";
}

static bool is_wanted(const struct settings *settings) {
    return settings->capture_folder != NULL;
}

static bool start(void *sink, const struct sink_setup *setup) {
    struct captures *captures = sink;
    *captures = (struct captures){
        .settings = setup->settings,
        .sinks = setup->sinks,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    STAILQ_INIT(&captures->waiting);
    setup->records->transcripts.max_bytes_each = setup->settings->capture_max_bytes;
    setup->records->transcripts.max_bytes_in_all = setup->settings->capture_memory_bytes;
    captures->has_thread = pthread_create(&captures->thread, NULL, run, captures) == 0;
    return captures->has_thread;
}

/* Writes all that is waiting. */
static void flush(void *sink) {
    struct captures *captures = sink;
    pthread_mutex_lock(&captures->lock);
    captures->is_stopping = true;
    pthread_cond_signal(&captures->changed);
    pthread_mutex_unlock(&captures->lock);
    if (captures->has_thread) {
        pthread_join(captures->thread, NULL);
    }
}

/* The memo is the job, if a capture is due and can be made. */
static void on_close(const struct sink_call *call) {
    struct record *record = call->record;
    if (!has_more_than_notes(&record->state.summary)) {
        return;
    }
    if (record->transcriber && record->transcriber->result != CAPTURE_WHOLE) {
        record_note_capture(record, record->transcriber->result, NULL);
        return;
    }
    struct job *job =
        record->transcriber ? malloc(sizeof *job + strlen(record->settings) + 1) : NULL;
    if (!job) {
        record_note_capture(record, CAPTURE_NO_MEMORY, NULL);
        return;
    }
    /* The record waits for the disk even if the history drops it. */
    transcriber_overdraw(record->transcriber, record_bytes(record));
    job->record = record;
    stpcpy(job->settings, record->settings);
    *(struct job **)call->memo = job;
}

static bool take(const struct sink_call *call) {
    struct captures *captures = call->sink;
    struct job *job = *(struct job **)call->memo;
    if (!job) {
        return false;
    }
    pthread_mutex_lock(&captures->lock);
    bool has_room = captures->waiting_count < MAX_WAITING;
    if (has_room) {
        STAILQ_INSERT_TAIL(&captures->waiting, job, link);
        captures->waiting_count++;
        pthread_cond_signal(&captures->changed);
    }
    pthread_mutex_unlock(&captures->lock);
    if (!has_room) {
        record_note_capture(call->record, CAPTURE_FELL_BEHIND, NULL);
        free(job);
    }
    return has_room;
}

const struct sink captures_sink = {
    .state_bytes = sizeof(struct captures),
    .memo_bytes = sizeof(struct job *),
    .is_wanted = is_wanted,
    .start = start,
    .flush = flush,
    .close = on_close,
    .take = take,
};
