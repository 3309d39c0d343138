#include "proxy/sinks/log/log.h"

#include "core/base/show.h"
#include "proxy/sinks/log/entry.h"
#include "proxy/sinks/log/writer.h"
#include "proxy/system/clock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

struct log {
    struct writer *writer;
    const struct palette *palette; /* NULL for JSON */
    agui_severity lowest_level;
    _Atomic uint64_t drops_announced;
};

struct log *log_open(const struct settings *settings) {
    struct log *log = calloc(1, sizeof *log);
    if (!log || !(log->writer = writer_start(STDOUT_FILENO, settings->log_queue_bytes))) {
        free(log);
        return NULL;
    }
    bool is_automatic = strcmp(settings->log_format, "auto") == 0;
    if (is_automatic ? isatty(STDOUT_FILENO) : strcmp(settings->log_format, "pretty") == 0) {
        log->palette = terminal_palette(stdout, settings->no_color);
    }
    while (strcmp(agui_severity_name(log->lowest_level), settings->log_level) != 0) {
        log->lowest_level++;
    }
    tzset();
    return log;
}

void log_close(struct log *log) {
    if (log) {
        writer_stop(log->writer);
        free(log);
    }
}

uint64_t log_dropped(const struct log *log) {
    return writer_dropped(log->writer);
}

static bool print_entry(const struct log *log, const struct entry *entry, FILE *out) {
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    if (!log->palette) {
        return entry_print_json(entry, out) && !ferror(out);
    }
    entry_print_pretty(entry, log->palette, out);
    return !ferror(out);
}

static bool queue_entry(struct log *log, struct entry entry) {
    entry.unix_ms = clock_unix_ms();
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool printed = out && print_entry(log, &entry, out);
    printed = out && fclose(out) == 0 && printed && text;
    if (!printed) {
        writer_count_drop(log->writer);
    }
    bool queued = printed && writer_add(log->writer, (struct slice){text, size});
    free(text);
    return queued;
}

/* Says in the log itself that it has a hole, once there is room again. */
static void announce_drops(struct log *log) {
    uint64_t dropped = log_dropped(log);
    if (dropped == log->drops_announced ||
        dropped == atomic_exchange(&log->drops_announced, dropped)) {
        return;
    }
    char message[96];
    snprintf(message, sizeof message,
             "The log's reader fell behind: %" PRIu64 " lines lost so far.", dropped);
    queue_entry(log, (struct entry){ENTRY_NOTICE, AGUI_SEVERITY_WARNING, .word = "log_dropped",
                                    .message = message});
}

static void add(struct log *log, struct entry entry) {
    if (entry.level >= log->lowest_level && queue_entry(log, entry) &&
        writer_is_keeping_up(log->writer)) {
        announce_drops(log);
    }
}

void log_finding(struct log *log, const struct log_subject *subject, const agui_finding *finding) {
    add(log, (struct entry){ENTRY_FINDING, finding->severity, .subject = subject,
                            .thread_id = finding->thread_id, .run_id = finding->run_id,
                            .finding = finding});
}

void log_skip(struct log *log, const struct log_subject *subject, const agui_summary *summary,
              const char *reason, const char *detail) {
    add(log, (struct entry){ENTRY_SKIP, AGUI_SEVERITY_WARNING, .subject = subject,
                            .thread_id = summary->thread_id, .run_id = summary->run_id,
                            .word = reason, .message = detail});
}

static agui_severity exchange_level(const struct log_exchange *exchange) {
    const agui_summary *summary = exchange->summary;
    if (summary->errors || summary->outcome == AGUI_OUTCOME_UPSTREAM_UNREACHABLE) {
        return AGUI_SEVERITY_ERROR;
    }
    return summary->warnings || exchange->error ? AGUI_SEVERITY_WARNING : AGUI_SEVERITY_INFO;
}

void log_exchange(struct log *log, const struct log_subject *subject,
                  const struct log_exchange *exchange) {
    add(log, (struct entry){ENTRY_EXCHANGE, exchange_level(exchange), .subject = subject,
                            .thread_id = exchange->summary->thread_id,
                            .run_id = exchange->summary->run_id, .exchange = exchange});
}

void log_startup(struct log *log, const struct log_startup *startup) {
    queue_entry(log, (struct entry){ENTRY_STARTUP, AGUI_SEVERITY_INFO, .word = "listening",
                                    .message = "Listening.", .startup = startup});
}

void log_notice(struct log *log, agui_severity level, const char *event, const char *format, ...) {
    char formatted[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    char message[sizeof formatted];
    copy_as_utf8(message, sizeof message, slice_of(formatted));
    add(log, (struct entry){ENTRY_NOTICE, level, .word = event, .message = message});
}
