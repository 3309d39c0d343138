#include "proxy/sinks/captures/captures.h"

#include "core/base/queue.h"
#include "proxy/record/capture_text.h"
#include "proxy/record/verdict.h"
#include "proxy/sinks/captures/folder.h"

#include <stdlib.h>

enum { MAX_WAITING = 1024 };

/* The memo. */
struct job {
    STAILQ_ENTRY(job) link;
    struct record *record; /* NULL unless a capture is due and can be made */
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

static void save(struct captures *captures, struct record *record) {
    struct buffer content = buffer_with_limit(captures->settings->capture_max_bytes);
    enum capture_result result = record_write_capture(record, record->transcriber, &content);
    char *path = capture_exists(result) ? store(captures, buffer_slice(&content), &result) : NULL;
    buffer_fini(&content);
    record_note_capture(record, result, path);
    sinks_give_back(captures->sinks, record);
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
    for (struct job *job; (job = await_job(captures));) {
        save(captures, job->record);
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
    records_keep_transcripts(setup->records, setup->settings);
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

static void on_close(const struct sink_call *call) {
    const struct captures *captures = call->sink;
    struct record *record = call->record;
    if (!has_more_than_notes(&record->state.summary) &&
        !record_is_asked_for(record, captures->settings)) {
        return;
    }
    enum capture_result result = record_prepare_capture(record);
    if (result == CAPTURE_WHOLE) {
        ((struct job *)call->memo)->record = record;
    } else {
        record_note_capture(record, result, NULL);
    }
}

static bool take(const struct sink_call *call) {
    struct captures *captures = call->sink;
    struct job *job = call->memo;
    if (!job->record) {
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
    }
    return has_room;
}

const struct sink captures_sink = {
    .state_bytes = sizeof(struct captures),
    .memo_bytes = sizeof(struct job),
    .is_wanted = is_wanted,
    .start = start,
    .flush = flush,
    .close = on_close,
    .take = take,
};
