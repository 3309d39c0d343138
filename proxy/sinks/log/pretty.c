/* The log for people who watch it. */
#include "proxy/sinks/log/entry.h"

#include "proxy/record/verdict.h"
#include "proxy/system/clock.h"

#include <inttypes.h>

/* Continuation lines start under the text that follows the time and the symbol. */
#define INDENT "               "
#define SYMPTOM_SYMBOL "◆"
#define KNOWN_SYMBOL "○"

static void print_time(FILE *out, const struct palette *palette, int64_t unix_ms) {
    time_t seconds = (time_t)(unix_ms / 1000);
    struct tm local;
    localtime_r(&seconds, &local);
    fprintf(out, "%s%02d:%02d:%02d.%03d%s ", palette->dim, local.tm_hour, local.tm_min,
            local.tm_sec, (int)(unix_ms % 1000), palette->reset);
}

static void print_id(FILE *out, const char *label, const char *id) {
    if (id) {
        fprintf(out, "  %s ", label);
        terminal_print_safe(out, id);
    }
}

static void print_rule(FILE *out, const agui_finding *finding, bool is_known) {
    const char *symbol = terminal_severity_symbol(finding->severity);
    const char *severity = agui_severity_name(finding->severity);
    if (is_known) {
        fprintf(out, KNOWN_SYMBOL " %s known %s", finding->rule->id,
                finding->rule->is_symptom ? "symptom" : severity);
    } else if (!finding->rule->is_symptom) {
        fprintf(out, "%s %s %s", symbol, finding->rule->id, severity);
    } else if (finding->severity == AGUI_SEVERITY_INFO) {
        fprintf(out, SYMPTOM_SYMBOL " %s symptom", finding->rule->id);
    } else {
        fprintf(out, "%s %s symptom (%s)", symbol, finding->rule->id, severity);
    }
}

static void print_finding(FILE *out, const struct palette *palette, const struct entry *entry) {
    const agui_finding *finding = entry->finding;
    fprintf(out, "%s%s", entry->is_known ? palette->dim : palette->severity[entry->level],
            palette->bold);
    print_rule(out, finding, entry->is_known);
    fprintf(out, "%s  ", palette->reset);
    terminal_print_safe(out, finding->message);
    fprintf(out, "\n" INDENT "%s%s", palette->dim, entry->record->path);
    if (finding->event_index >= 0) {
        fprintf(out, "  event %" PRId64, finding->event_index);
    }
    print_id(out, "at", finding->pointer && *finding->pointer ? finding->pointer : NULL);
    print_id(out, "run", entry->run_id);
    print_id(out, "request", entry->record->request_id);
    fprintf(out, "%s%s%s%s\n" INDENT "%s↳ %s%s\n",
            finding->blames == AGUI_BLAME_CLIENT ? "  (the client's fault)" : "",
            finding->breaks_client ? "  (fails the run in the official client)" : "",
            is_note_on_agent(finding) ? "  (shown once for this route)" : "", palette->reset,
            palette->dim, finding->spec_url, palette->reset);
}

static void print_count(FILE *out, const char *color, const char *reset, uint64_t count,
                        const char *noun, const char *plural) {
    if (count) {
        fprintf(out, ", %s%" PRIu64 " %s%s%s", color, count, noun, count == 1 ? "" : plural, reset);
    }
}

static void print_tally(FILE *out, const struct palette *palette, const struct entry *entry) {
    const agui_summary *summary = &entry->record->state.summary;
    agui_time duration = entry->record->state.ended_at - entry->record->started_at;
    const char *const *colors = palette->severity;
    const char *reset = palette->reset;
    print_count(out, "", "", summary->events, "event", "s");
    print_count(out, colors[AGUI_SEVERITY_ERROR], reset, summary->errors, "error", "s");
    print_count(out, colors[AGUI_SEVERITY_WARNING], reset, summary->warnings, "warning", "s");
    print_count(out, colors[AGUI_SEVERITY_WARNING], reset, summary->symptoms, "symptom", "s");
    print_count(out, colors[AGUI_SEVERITY_INFO], reset, summary->info - entry->tally->info_symptoms,
                "info", "");
    print_count(out, "", "", summary->known, "known", "");
    print_count(out, "", "", entry->tally->unlogged_findings, "not shown", "");
    if (entry->tally->has_skip) {
        fprintf(out, ", %snot fully checked%s", colors[AGUI_SEVERITY_WARNING], reset);
    }
    if (duration < SECOND) {
        fprintf(out, ", %" PRId64 " ms", duration / MILLISECOND);
    } else {
        fprintf(out, ", %.1f s", (double)duration / SECOND);
    }
}

struct mark {
    const char *color;
    const char *symbol;
};

static struct mark mark_of(const struct palette *palette, const struct entry *entry) {
    const agui_summary *summary = &entry->record->state.summary;
    agui_severity level = run_has_failed(summary) ? AGUI_SEVERITY_ERROR : entry->level;
    if (level == AGUI_SEVERITY_WARNING && summary->symptoms && !summary->warnings) {
        return (struct mark){palette->severity[level], SYMPTOM_SYMBOL};
    }
    if (level > AGUI_SEVERITY_INFO) {
        return (struct mark){palette->severity[level], terminal_severity_symbol(level)};
    }
    if (entry->tally->has_skip) {
        return (struct mark){palette->severity[AGUI_SEVERITY_WARNING], "–"};
    }
    return summary->validated ? (struct mark){palette->good, "✔"}
                              : (struct mark){palette->dim, "·"};
}

static void print_exchange(FILE *out, const struct palette *palette, const struct entry *entry) {
    const struct record *record = entry->record;
    const struct record_state *state = &record->state;
    const agui_summary *summary = &state->summary;
    struct mark mark = mark_of(palette, entry);
    fprintf(out, "%s%s %s %s %d%s  %s%s", mark.color, mark.symbol, record->method, record->path,
            state->status, run_has_failed(summary) ? "" : palette->reset,
            agui_outcome_name(summary->outcome), run_has_failed(summary) ? palette->reset : "");
    if (summary->outcome == AGUI_OUTCOME_PASSTHROUGH && summary->reason) {
        fprintf(out, " (%s)", summary->reason);
    }
    print_tally(out, palette, entry);
    fprintf(out, "%s  request %s%s\n", palette->dim, entry->record->request_id, palette->reset);
    if (record->error) {
        fprintf(out, INDENT "%s\n", record->error);
    }
    if (state->capture_result != CAPTURE_NOT_DUE) {
        fprintf(out, INDENT "capture (%s): ", capture_result_name(state->capture_result));
        terminal_print_safe(out, state->capture ? state->capture : "not saved");
        fputc('\n', out);
    }
}

static void print_skip(FILE *out, const struct palette *palette, const struct entry *entry) {
    fprintf(out, "%s– skipped (%s)%s  %s%s  %s  request %s%s\n", palette->severity[entry->level],
            entry->word, palette->reset, entry->message, palette->dim, entry->record->path,
            entry->record->request_id, palette->reset);
}

static void print_startup(FILE *out, const struct palette *palette,
                          const struct log_startup *startup) {
    fprintf(out, "%s▶ agui-proxy %s%s  http://%s → ", palette->bold, agui_version(), palette->reset,
            startup->listen);
    terminal_print_safe(out, startup->upstream);
    fprintf(out, "\n" INDENT "metrics at http://%s/metrics\n", startup->admin);
}

void entry_print_pretty(const struct entry *entry, const struct palette *palette, FILE *out) {
    print_time(out, palette, entry->unix_ms);
    switch (entry->kind) {
    case ENTRY_FINDING:
        print_finding(out, palette, entry);
        break;
    case ENTRY_SKIP:
        print_skip(out, palette, entry);
        break;
    case ENTRY_EXCHANGE:
        print_exchange(out, palette, entry);
        break;
    case ENTRY_STARTUP:
        print_startup(out, palette, entry->startup);
        break;
    case ENTRY_NOTICE:
        fprintf(out, "%s%s%s ", palette->severity[entry->level],
                terminal_severity_symbol(entry->level), palette->reset);
        terminal_print_safe(out, entry->message);
        fputc('\n', out);
        break;
    }
}
