/* The log for machines: one object a line. docs/logs.md lists the fields. */
#include "proxy/sinks/log/entry.h"

#include "proxy/system/clock.h"
#include "proxy/system/timestamp.h"

#include <inttypes.h>
#include <jansson.h>

/* An object on its way out. Keys are ours and need no escaping. */
struct line {
    FILE *out;
    bool failed;
};

static void put_key(struct line *line, const char *key) {
    fputs(",\"", line->out);
    fputs(key, line->out);
    fputs("\":", line->out);
}

static bool needs_escaping(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
        text++;
    }
    return *text != '\0';
}

/* Leaves the key out if `text` is NULL. */
static void put_text(struct line *line, const char *key, const char *text) {
    if (!text) {
        return;
    }
    put_key(line, key);
    if (needs_escaping(text)) {
        /* All ASCII, so that the line is as safe on a terminal as in a parser. */
        json_t *value = json_string(text);
        line->failed |= json_dumpf(value, line->out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0;
        json_decref(value);
    } else {
        fputc('"', line->out);
        fputs(text, line->out);
        fputc('"', line->out);
    }
}

static void put_number(struct line *line, const char *key, int64_t number) {
    put_key(line, key);
    fprintf(line->out, "%" PRId64, number);
}

static void put_truth(struct line *line, const char *key, bool truth) {
    put_key(line, key);
    fputs(truth ? "true" : "false", line->out);
}

/* The members of the report's object for it. The entry has the ids already. */
static void put_finding(struct line *line, agui_finding finding) {
    finding.thread_id = finding.run_id = NULL;
    finding.line = 0;
    char *object = agui_finding_render(&finding, NULL, AGUI_FORMAT_JSON, false);
    line->failed |= !object;
    if (object) {
        object[0] = ',';
        fwrite(object, 1, strlen(object) - strlen("}\n"), line->out);
    }
    agui_string_free(object);
}

static void put_exchange(struct line *line, const struct entry *entry) {
    const struct record *record = entry->record;
    const agui_summary *summary = &record->state.summary;
    put_text(line, "method", record->method);
    put_text(line, "path", record->path);
    put_number(line, "status", record->state.status);
    put_number(line, "durationMs", (record->state.ended_at - record->started_at) / MILLISECOND);
    put_text(line, "outcome", agui_outcome_name(summary->outcome));
    put_truth(line, "validated", summary->validated);
    put_text(line, "reason", summary->reason);
    put_number(line, "events", (int64_t)summary->events);
    put_number(line, "errors", (int64_t)summary->errors);
    put_number(line, "warnings", (int64_t)summary->warnings);
    put_number(line, "info", (int64_t)summary->info);
    if (entry->unlogged_findings) {
        put_number(line, "unlogged", (int64_t)entry->unlogged_findings);
    }
    put_text(line, "error", record->error);
    put_text(line, "capture", record->state.capture);
    put_text(line, "captureResult", capture_result_name(record->state.capture_result));
}

static void put_startup(struct line *line, const struct log_startup *startup) {
    put_text(line, "version", agui_version());
    put_text(line, "listen", startup->listen);
    put_text(line, "admin", startup->admin);
    put_text(line, "upstream", startup->upstream);
    put_number(line, "workers", (int64_t)startup->workers);
    put_number(line, "maxConnections", (int64_t)startup->max_connections);
}

static void begin(struct line *line, const struct entry *entry) {
    static const char *const kinds[] = {
        [ENTRY_FINDING] = "finding", [ENTRY_SKIP] = "skipped",  [ENTRY_EXCHANGE] = "exchange",
        [ENTRY_STARTUP] = "notice",  [ENTRY_NOTICE] = "notice",
    };
    fprintf(line->out, "{\"time\":\"%s\"", timestamp_of(entry->unix_ms).text);
    put_text(line, "level", agui_severity_name(entry->level));
    put_text(line, "kind", kinds[entry->kind]);
    if (entry->record) {
        put_text(line, "requestId", entry->record->request_id);
        put_text(line, "route", entry->record->state.route);
        put_text(line, "threadId", entry->thread_id);
        put_text(line, "runId", entry->run_id);
    }
}

bool entry_print_json(const struct entry *entry, FILE *out) {
    struct line line = {.out = out};
    begin(&line, entry);
    put_text(&line, entry->kind == ENTRY_SKIP ? "reason" : "event", entry->word);
    put_text(&line, "message", entry->message);
    if (entry->kind == ENTRY_FINDING) {
        put_finding(&line, *entry->finding);
    } else if (entry->kind == ENTRY_EXCHANGE) {
        put_exchange(&line, entry);
    } else if (entry->kind == ENTRY_STARTUP) {
        put_startup(&line, entry->startup);
    }
    fputs("}\n", out);
    return !line.failed;
}
