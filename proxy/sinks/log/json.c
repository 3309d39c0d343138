/* The log for machines: one object a line. docs/logs.md lists the fields. */
#include "proxy/sinks/log/entry.h"

#include "core/json/members.h"
#include "proxy/record/verdict.h"
#include "proxy/system/timestamp.h"

/* The members of the report's object for it. The entry has the ids already. */
static void put_finding(const struct members *line, const struct entry *entry) {
    agui_finding finding = *entry->finding;
    finding.thread_id = finding.run_id = NULL;
    finding.line = 0;
    char *object = agui_validator_render_finding(entry->record->validator, &finding, NULL, NULL,
                                                 AGUI_FORMAT_JSON, false);
    if (object) {
        object[0] = ',';
        buffer_append(line->out, (struct slice){object, strlen(object) - strlen("}\n")});
    } else {
        line->out->status = BUFFER_NO_MEMORY;
    }
    agui_string_free(object);
}

static void put_exchange(const struct members *line, const struct entry *entry) {
    const struct record *record = entry->record;
    const agui_summary *summary = &record->state.summary;
    members_text(line, "method", record->method);
    members_text(line, "path", record->path);
    members_number(line, "status", record->state.status);
    members_number(line, "durationMs", (record->state.ended_at - record->started_at) / MILLISECOND);
    members_text(line, "outcome", agui_outcome_name(summary->outcome));
    members_truth(line, "validated", summary->validated);
    members_text(line, "reason", summary->reason);
    members_number(line, "events", (int64_t)summary->events);
    members_number(line, "errors", (int64_t)summary->errors);
    members_number(line, "warnings", (int64_t)summary->warnings);
    members_number(line, "info", (int64_t)summary->info);
    if (summary->symptoms) {
        members_number(line, "symptoms", (int64_t)summary->symptoms);
    }
    if (summary->known) {
        members_number(line, "known", (int64_t)summary->known);
    }
    if (has_problem(summary)) {
        members_truth(line, "problem", true);
    }
    if (entry->tally->unlogged_findings) {
        members_number(line, "unlogged", (int64_t)entry->tally->unlogged_findings);
    }
    members_text(line, "error", record->error);
    members_text(line, "capture", record->state.capture);
    members_text(line, "captureResult", capture_result_name(record->state.capture_result));
}

static void put_startup(const struct members *line, const struct log_startup *startup) {
    members_text(line, "version", agui_version());
    members_text(line, "listen", startup->listen);
    members_text(line, "admin", startup->admin);
    members_text(line, "upstream", startup->upstream);
    members_number(line, "workers", (int64_t)startup->workers);
    members_number(line, "maxConnections", (int64_t)startup->max_connections);
}

static void begin(const struct members *line, const struct entry *entry) {
    static const char *const kinds[] = {
        [ENTRY_FINDING] = "finding", [ENTRY_SKIP] = "skipped",  [ENTRY_EXCHANGE] = "exchange",
        [ENTRY_STARTUP] = "notice",  [ENTRY_NOTICE] = "notice",
    };
    members_text(line, "time", timestamp_of(entry->unix_ms).text);
    members_text(line, "level", agui_severity_name(entry->level));
    members_text(line, "kind", kinds[entry->kind]);
    if (entry->record) {
        members_text(line, "requestId", entry->record->request_id);
        members_text(line, "traceId", entry->record->trace_id);
        members_text(line, "route", entry->record->state.route);
        members_text(line, "threadId", entry->thread_id);
        members_text(line, "runId", entry->run_id);
    }
}

void entry_write_json(const struct entry *entry, struct buffer *out) {
    struct members line = members_open(out, false);
    begin(&line, entry);
    members_text(&line, entry->kind == ENTRY_SKIP ? "reason" : "event", entry->word);
    members_text(&line, "message", entry->message);
    if (entry->kind == ENTRY_FINDING) {
        put_finding(&line, entry);
    } else if (entry->kind == ENTRY_EXCHANGE) {
        put_exchange(&line, entry);
    } else if (entry->kind == ENTRY_STARTUP) {
        put_startup(&line, entry->startup);
    }
    members_close(&line);
}
