#include "proxy/sinks/log/log.h"

#include "proxy/record/verdict.h"
#include "proxy/sinks/log/writer.h"
#include "proxy/system/clock.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_LINE_BYTES = 1000 };

struct log {
    struct writer *writer;
    const struct palette *palette; /* NULL for JSON */
    agui_severity lowest_level;
    size_t max_repeats; /* of a rule, in one exchange */
    _Atomic uint64_t drops_announced;
    atomic_bool *notes_told; /* by route, then rule; NULL for JSON, which keeps every note */
};

struct memo {
    size_t *findings_by_rule; /* the new ones, then the known; NULL before the first */
    struct log_tally tally;
};

static bool start(void *sink, const struct sink_setup *setup) {
    struct log *log = sink;
    const struct settings *settings = setup->settings;
    bool is_automatic = strcmp(settings->log_format, "auto") == 0;
    if (is_automatic ? isatty(STDOUT_FILENO) : strcmp(settings->log_format, "pretty") == 0) {
        log->palette = terminal_palette(stdout, settings->core.no_color);
        log->notes_told = calloc(MAX_LABELS * agui_rule_count(), sizeof *log->notes_told);
        if (!log->notes_told) {
            return false;
        }
    }
    while (strcmp(agui_severity_name(log->lowest_level), settings->log_level) != 0) {
        log->lowest_level++;
    }
    tzset();
    log->max_repeats = settings->log_repeats;
    log->writer = writer_start(STDOUT_FILENO, settings->log_queue_bytes);
    return log->writer != NULL;
}

static void stop(void *sink) {
    struct log *log = sink;
    if (log->writer) {
        writer_stop(log->writer);
    }
    free(log->notes_told);
}

uint64_t log_dropped(const struct log *log) {
    return writer_dropped(log->writer);
}

static void write_pretty(const struct log *log, const struct entry *entry, struct buffer *text) {
    FILE *out = open_memstream(&text->data, &text->size);
    if (out) {
        entry_print_pretty(entry, log->palette, out);
    }
    bool is_whole = out && !ferror(out);
    if (!out || fclose(out) != 0 || !is_whole || !text->data) {
        text->status = BUFFER_NO_MEMORY;
    }
}

static bool queue_entry(struct log *log, struct entry entry) {
    entry.unix_ms = clock_unix_ms();
    struct buffer text = buffer_with_limit(SIZE_MAX);
    if (log->palette) {
        write_pretty(log, &entry, &text);
    } else if (buffer_reserve(&text, USUAL_LINE_BYTES)) {
        entry_write_json(&entry, &text);
    }
    if (text.status != BUFFER_OK) {
        writer_count_drop(log->writer);
    }
    bool queued = text.status == BUFFER_OK && writer_add(log->writer, buffer_slice(&text));
    buffer_fini(&text);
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

void log_startup(struct log *log, const struct log_startup *startup) {
    queue_entry(log, (struct entry){ENTRY_STARTUP, AGUI_SEVERITY_INFO, .word = "listening",
                                    .message = "Listening.", .startup = startup});
}

/* Whether people have been told this about the route's agent. From now on, they have. */
static bool is_old_news(struct log *log, const struct record *record, const agui_finding *finding) {
    size_t cell = record->state.route_label * agui_rule_count() + finding->rule->index;
    return log->notes_told && is_note_on_agent(finding) &&
           atomic_exchange(&log->notes_told[cell], true);
}

static bool is_info_symptom(const agui_rule *rule, agui_severity severity) {
    return rule->is_symptom && severity == AGUI_SEVERITY_INFO;
}

static void count_findings(const struct sink_call *call, const agui_rule *rule,
                           agui_severity severity, uint64_t count) {
    struct memo *memo = call->memo;
    memo->tally.info_symptoms += is_info_symptom(rule, severity) ? count : 0;
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    struct log *log = call->sink;
    struct memo *memo = call->memo;
    count_findings(call, finding->rule, finding->severity, 1);
    if (is_old_news(log, call->record, finding)) {
        return;
    }
    if (!memo->findings_by_rule) {
        memo->findings_by_rule = calloc(2 * agui_rule_count(), sizeof *memo->findings_by_rule);
    }
    bool is_known = agui_validator_knows_finding(call->record->validator);
    size_t cell = is_known * agui_rule_count() + finding->rule->index;
    if (!memo->findings_by_rule || memo->findings_by_rule[cell]++ >= log->max_repeats) {
        memo->tally.unlogged_findings++;
        return;
    }
    agui_severity level = is_info_symptom(finding->rule, finding->severity) ? AGUI_SEVERITY_WARNING
                                                                            : finding->severity;
    add(log, (struct entry){ENTRY_FINDING, level, .record = call->record,
                            .thread_id = finding->thread_id, .run_id = finding->run_id,
                            .finding = finding, .is_known = is_known});
}

static struct entry entry_about(const struct record *record, enum entry_kind kind,
                                agui_severity level) {
    return (struct entry){kind, level, .record = record,
                          .thread_id = record->state.summary.thread_id,
                          .run_id = record->state.summary.run_id};
}

static void on_skip(const struct sink_call *call, size_t reason, const char *detail) {
    ((struct memo *)call->memo)->tally.has_skip = true;
    struct entry entry = entry_about(call->record, ENTRY_SKIP, AGUI_SEVERITY_WARNING);
    entry.word = agui_skip_reason_name(reason);
    entry.message = detail;
    add(call->sink, entry);
}

static agui_severity exchange_level(const struct record *record) {
    const agui_summary *summary = &record->state.summary;
    if (summary->errors || summary->outcome == AGUI_OUTCOME_UPSTREAM_UNREACHABLE) {
        return AGUI_SEVERITY_ERROR;
    }
    return has_problem(summary) || record->error ? AGUI_SEVERITY_WARNING : AGUI_SEVERITY_INFO;
}

/* Not at the close, since the line names the exchange's capture. */
static void on_done(const struct sink_call *call) {
    struct memo *memo = call->memo;
    struct entry entry = entry_about(call->record, ENTRY_EXCHANGE, exchange_level(call->record));
    entry.tally = &memo->tally;
    add(call->sink, entry);
    free(memo->findings_by_rule);
}

static void on_notice(void *sink, agui_severity level, const char *event, const char *message) {
    add(sink, (struct entry){ENTRY_NOTICE, level, .word = event, .message = message});
}

const struct sink log_sink = {
    .state_bytes = sizeof(struct log),
    .memo_bytes = sizeof(struct memo),
    .start = start,
    .stop = stop,
    .finding = on_finding,
    .unreported = count_findings,
    .skip = on_skip,
    .done = on_done,
    .notice = on_notice,
};
