#include "proxy/sinks/history/row.h"

#include "core/json/build.h"
#include "core/json/writer.h"
#include "proxy/record/verdict.h"

#include <stdlib.h>

static struct jwriter write_afresh(struct buffer *out) {
    out->limit = SIZE_MAX;
    buffer_clear(out);
    return (struct jwriter){.out = out};
}

static void put_text(struct jwriter *json, struct slice key, const char *text) {
    if (text) {
        jwrite_key(json, key);
        jwrite_string(json, slice_of(text));
    }
}

/* Notes on the agent come with every run, so they set none apart. */
static bool has_finding_on_run(const struct record_state *state) {
    const struct kept_finding *kept = state->findings;
    while (kept && is_note_on_agent(&kept->finding)) {
        kept = kept->older;
    }
    return kept != NULL;
}

static enum group group_of(const struct record_state *state) {
    const agui_summary *summary = &state->summary;
    return summary->errors             ? GROUP_ERROR
           : summary->warnings         ? GROUP_WARNING
           : summary->symptoms         ? GROUP_SYMPTOM
           : run_has_failed(summary)   ? GROUP_FAILED
           : has_finding_on_run(state) ? GROUP_INFO
           : summary->reason           ? GROUP_UNVALIDATED
                                       : GROUP_CLEAN;
}

/* The worst finding of the first rule after `previous`, which may be NULL. */
static const agui_finding *next_rule(const struct row *row, const agui_finding *previous) {
    const agui_finding *next = NULL;
    for (const struct kept_finding *kept = row->state.findings; kept; kept = kept->older) {
        const agui_finding *finding = &kept->finding;
        if ((!previous || finding->rule->index > previous->rule->index) &&
            (!next || finding->rule->index < next->rule->index ||
             (finding->rule == next->rule && finding->severity > next->severity))) {
            next = finding;
        }
    }
    return next;
}

/* In the catalog's order, so that the same rules give the same text. */
static void write_rules(struct row *row) {
    struct jwriter json = write_afresh(&row->rules);
    jwrite_open(&json, '{');
    for (const agui_finding *finding = NULL; (finding = next_rule(row, finding));) {
        put_text(&json, slice_of(finding->rule->id), agui_severity_name(finding->severity));
    }
    jwrite_close(&json, '}');
}

static void put_time(struct jwriter *json, const struct row *row, agui_time at) {
    jwrite_integer(json, at - row->record->started_at);
}

static void put_features(struct jwriter *json, const struct row *row) {
    jwrite_key(json, SLICE("features"));
    jwrite_open(json, '[');
    for (size_t i = 0; row->state.features >> i; i++) {
        if (row->state.features >> i & 1U) {
            jwrite_string(json, slice_of(agui_feature_name(i)));
        }
    }
    jwrite_close(json, ']');
}

static void put_bands(struct jwriter *json, const struct row *row,
                      const struct timeline_copy *timeline) {
    jwrite_key(json, SLICE("bands"));
    jwrite_open(json, '[');
    for (size_t i = 0; i < timeline->band_count; i++) {
        const struct band *band = &timeline->bands[i];
        bool is_last = i + 1 == timeline->band_count;
        uint64_t end = is_last ? timeline->events : band[1].first_index;
        jwrite_open(json, '[');
        jwrite_string(json, band->type == BAND_MIXED ? SLICE("")
                                                     : slice_of(agui_event_type_name(band->type)));
        jwrite_integer(json, (int64_t)(end - band->first_index));
        put_time(json, row, band->first_at);
        put_time(json, row, is_last ? timeline->last_at : band[1].previous_at);
        jwrite_close(json, ']');
    }
    jwrite_close(json, ']');
}

static void put_findings(struct jwriter *json, struct row *row) {
    row->breaks_client = false;
    jwrite_key(json, SLICE("findings"));
    jwrite_open(json, '[');
    for (const struct kept_finding *kept = row->state.findings; kept; kept = kept->older) {
        row->breaks_client |= breaks_run(&kept->finding);
        char *text = agui_finding_render(&kept->finding, NULL, AGUI_FORMAT_JSON, false);
        if (!text) {
            json->out->status = BUFFER_NO_MEMORY;
            return;
        }
        jwrite_open(json, '[');
        jwrite_integer(json, (int64_t)kept->events_before);
        put_time(json, row, kept->found_at);
        jwrite_literal(json, text);
        jwrite_close(json, ']');
        agui_string_free(text);
    }
    jwrite_close(json, ']');
}

/* Notes are rare, and may hold any bytes, so these go by jansson. Returns whether there are any. */
static bool put_notes(struct buffer *out, const struct row *row, enum note_kind kind,
                      struct slice lead) {
    bool has_any = false;
    for (const struct note *note = row->state.notes; note; note = note->older) {
        if (note->kind != kind) {
            continue;
        }
        json_t *item = bytes_to_json((struct slice){note->text, note->size});
        if (kind == NOTE_PAYLOAD) {
            item = json_pack("{sI so sI sb}", "eventIndex", (json_int_t)note->event_index, "text",
                             item, "bytes", (json_int_t)note->whole_size, "cut",
                             note->size < note->whole_size);
        }
        buffer_append(out, has_any ? SLICE(",") : lead);
        append_json(out, item, JSON_ENCODE_ANY | JSON_COMPACT);
        has_any = true;
    }
    return has_any && buffer_append(out, SLICE("]"));
}

static void write_details(struct row *row, const struct timeline_copy *timeline) {
    const struct record_state *state = &row->state;
    struct jwriter json = write_afresh(&row->details);
    jwrite_open(&json, '{');
    if (state->response_at) {
        jwrite_key(&json, SLICE("responseUs"));
        put_time(&json, row, state->response_at);
    }
    put_text(&json, SLICE("capture"), state->capture);
    put_text(&json, SLICE("captureResult"), capture_result_name(state->capture_result));
    if (state->ended_at && row->record->error) {
        jwrite_key(&json, SLICE("failures"));
        jwrite_open(&json, '[');
        jwrite_string(&json, slice_of(row->record->error));
        jwrite_close(&json, ']');
    }
    put_features(&json, row);
    put_bands(&json, row, timeline);
    put_findings(&json, row);
    row->has_skip = put_notes(&row->details, row, NOTE_SKIP, SLICE(",\"skips\":["));
    jwrite_close(&json, '}');
}

static void copy_id(char out[SUMMARY_ID_BYTES], const char **id) {
    const char *text = *id ? *id : "";
    *(char *)mempcpy(out, text, strnlen(text, SUMMARY_ID_BYTES - 1)) = '\0';
    *id = *out ? out : NULL;
}

bool row_fill(struct row *row, const struct record *record, bool is_open) {
    pthread_mutex_lock(&record->records->lock);
    row->state = record->state;
    copy_id(row->thread_id, &row->state.summary.thread_id);
    copy_id(row->run_id, &row->state.summary.run_id);
    row->trace_id = record->trace_id;
    struct timeline_copy timeline = timeline_copy(&record->timeline);
    pthread_mutex_unlock(&record->records->lock);

    row->record = record;
    row->group = is_open ? GROUP_OPEN : group_of(&row->state);
    row->duration = (row->state.ended_at ? row->state.ended_at : clock_now()) - record->started_at;
    row->events = timeline.events;
    write_rules(row);
    write_details(row, &timeline);
    put_notes(write_afresh(&row->earlier_ids).out, row, NOTE_EARLIER_ID, SLICE("["));
    put_notes(write_afresh(&row->payloads).out, row, NOTE_PAYLOAD, SLICE("["));
    free(timeline.bands);
    return !row->rules.status && !row->details.status && !row->earlier_ids.status &&
           !row->payloads.status;
}

void row_fini(struct row *row) {
    buffer_fini(&row->rules);
    buffer_fini(&row->details);
    buffer_fini(&row->earlier_ids);
    buffer_fini(&row->payloads);
}
