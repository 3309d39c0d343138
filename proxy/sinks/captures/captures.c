#include "proxy/sinks/captures/captures.h"

#include "proxy/sinks/captures/folder.h"
#include "proxy/sinks/captures/render.h"
#include "proxy/system/timestamp.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { MAX_WAITING = 1024 };

struct job {
    STAILQ_ENTRY(job) link;
    struct recording *recording;
    char *settings;
    uint64_t live_id;
    json_t *exchange; /* owns the strings of the three below */
    struct log_subject subject;
    struct log_exchange line;
    agui_summary summary;
};

struct captures {
    const struct settings *settings;
    struct log *log;
    struct metrics *metrics;
    struct live *live;
    struct recording_budget budget;
    int last_error; /* of the disk; the thread's alone */

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, job) waiting;
    size_t waiting_count;
    bool is_stopping;
};

/* `file` is NULL unless one was written. */
static void conclude(struct captures *captures, const struct log_subject *subject,
                     struct log_exchange line, enum capture_result result, const char *file) {
    metrics_count_capture(captures->metrics, result);
    line.capture = file;
    line.capture_result = capture_result_name(result);
    log_exchange(captures->log, subject, &line);
}

/* ---- Jobs ----------------------------------------------------------------------------------- */

static json_t *describe_exchange(int64_t unix_ms, const struct log_subject *subject,
                                 const struct log_exchange *line) {
    const agui_summary *summary = line->summary;
    return json_pack(
        "{ss ss ss ss ss ss* ss* ss sI sI sI sI ss* ss}", "time", timestamp_of(unix_ms).text,
        "requestId", subject->request_id, "route", subject->route, "method", subject->method,
        "path", subject->path, "threadId", summary->thread_id, "runId", summary->run_id, "outcome",
        agui_outcome_name(summary->outcome), "events", (json_int_t)summary->events, "errors",
        (json_int_t)summary->errors, "warnings", (json_int_t)summary->warnings, "info",
        (json_int_t)summary->info, "error", line->error, "proxyVersion", agui_version());
}

static const char *text_of(const json_t *exchange, const char *key) {
    return json_string_value(json_object_get(exchange, key));
}

/* Takes `recording`, unless it returns NULL. */
static struct job *job_new(struct recording *recording, const char *settings,
                           const struct log_subject *subject, const struct log_exchange *line,
                           uint64_t live_id) {
    char *settings_copy = strdup(settings);
    json_t *exchange = describe_exchange(recording->started_unix_ms, subject, line);
    struct job *job = exchange && settings_copy ? malloc(sizeof *job) : NULL;
    if (!job) {
        free(settings_copy);
        json_decref(exchange);
        return NULL;
    }
    *job = (struct job){
        .recording = recording,
        .settings = settings_copy,
        .live_id = live_id,
        .exchange = exchange,
        .subject = {text_of(exchange, "requestId"), text_of(exchange, "method"),
                    text_of(exchange, "path"), text_of(exchange, "route")},
        .line = *line,
        .summary = *line->summary,
    };
    job->line.summary = &job->summary;
    job->line.error = text_of(exchange, "error");
    job->summary.thread_id = text_of(exchange, "threadId");
    job->summary.run_id = text_of(exchange, "runId");
    return job;
}

static void job_free(struct job *job) {
    recording_free(job->recording);
    free(job->settings);
    json_decref(job->exchange);
    free(job);
}

/* ---- The thread ----------------------------------------------------------------------------- */

/* A fault that lasts is explained once; each exchange's line still shows it. */
static bool store(struct captures *captures, struct slice content, char path[PATH_MAX]) {
    const char *folder = captures->settings->capture_folder;
    char name[CAPTURE_NAME_BYTES] = "";
    int error = folder_add(folder, content, captures->settings->capture_max_files, name);
    if (error && error != captures->last_error) {
        log_notice(captures->log, AGUI_SEVERITY_ERROR, "capture_failed",
                   "Cannot write a capture to %s: %s.", folder, strerror(error));
    }
    captures->last_error = error;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name);
    return !error;
}

static void save(struct captures *captures, struct job *job) {
    struct buffer content = buffer_with_limit(captures->settings->capture_max_bytes);
    enum capture_result result =
        capture_render(job->recording, job->exchange, job->settings, &content);
    recording_free(job->recording);
    job->recording = NULL;
    char path[PATH_MAX];
    bool has_file = result == CAPTURE_WHOLE || result == CAPTURE_CUT;
    if (has_file && !store(captures, buffer_slice(&content), path)) {
        has_file = false;
        result = CAPTURE_WRITE_FAILED;
    }
    buffer_fini(&content);
    if (has_file) {
        live_note_capture(captures->live, job->live_id, path);
    }
    conclude(captures, &job->subject, job->line, result, has_file ? path : NULL);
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
        job_free(job);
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

struct captures *captures_start(const struct settings *settings, struct log *log,
                                struct metrics *metrics, struct live *live) {
    struct captures *captures = malloc(sizeof *captures);
    if (!captures) {
        return NULL;
    }
    *captures = (struct captures){
        .settings = settings,
        .log = log,
        .metrics = metrics,
        .live = live,
        .budget = {.max_bytes_each = settings->capture_max_bytes,
                   .max_bytes_in_all = settings->capture_memory_bytes},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    STAILQ_INIT(&captures->waiting);
    if (pthread_create(&captures->thread, NULL, run, captures) != 0) {
        free(captures);
        return NULL;
    }
    return captures;
}

void captures_stop(struct captures *captures) {
    if (!captures) {
        return;
    }
    pthread_mutex_lock(&captures->lock);
    captures->is_stopping = true;
    pthread_cond_signal(&captures->changed);
    pthread_mutex_unlock(&captures->lock);
    pthread_join(captures->thread, NULL);
    free(captures);
}

struct recording_budget *captures_budget(struct captures *captures) {
    return &captures->budget;
}

static bool enqueue(struct captures *captures, struct job *job) {
    pthread_mutex_lock(&captures->lock);
    bool has_room = captures->waiting_count < MAX_WAITING;
    if (has_room) {
        STAILQ_INSERT_TAIL(&captures->waiting, job, link);
        captures->waiting_count++;
        pthread_cond_signal(&captures->changed);
    }
    pthread_mutex_unlock(&captures->lock);
    return has_room;
}

void captures_add(struct captures *captures, struct recording *recording, const char *settings,
                  const struct log_subject *subject, const struct log_exchange *line,
                  uint64_t live_id) {
    bool is_lost = recording && recording->result != CAPTURE_WHOLE;
    struct job *job =
        recording && !is_lost ? job_new(recording, settings, subject, line, live_id) : NULL;
    if (!job) {
        conclude(captures, subject, *line, is_lost ? recording->result : CAPTURE_NO_MEMORY, NULL);
        recording_free(recording);
    } else if (!enqueue(captures, job)) {
        conclude(captures, subject, *line, CAPTURE_BACKLOG, NULL);
        job_free(job);
    }
}
