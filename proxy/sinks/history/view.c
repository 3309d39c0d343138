#include "proxy/sinks/history/view.h"

#include <stdlib.h>

static void move_id(char out[VIEW_ID_BYTES], const char **id) {
    const char *text = *id ? *id : "";
    *(char *)mempcpy(out, text, strnlen(text, VIEW_ID_BYTES - 1)) = '\0';
    *id = NULL;
}

static void take(struct view *view, const struct history_entry *entry) {
    record_hold(entry->record);
    view->id = entry->id;
    view->record = entry->record;
    view->state = entry->record->state;
    view->timeline = (struct timeline_copy){.events = entry->record->timeline.events};
    move_id(view->thread_id, &view->state.summary.thread_id);
    move_id(view->run_id, &view->state.summary.run_id);
}

static bool breaks_rule(const struct record *record, const agui_rule *rule) {
    const struct kept_finding *kept = record->state.findings;
    while (kept && kept->finding.rule != rule) {
        kept = kept->older;
    }
    return kept != NULL;
}

static bool has_id_part(const struct record *record, const char *part) {
    const agui_summary *summary = &record->state.summary;
    return strstr(record->request_id, part) ||
           (summary->thread_id && strstr(summary->thread_id, part)) ||
           (summary->run_id && strstr(summary->run_id, part));
}

/* The path counts too: an exchange that still waits for its first event may have no route yet. */
static bool is_on_route(const struct record *record, const char *route) {
    return strcmp(record->state.route, route) == 0 || strcmp(record->path, route) == 0;
}

static agui_severity worst_severity(const agui_summary *summary) {
    return summary->errors     ? AGUI_SEVERITY_ERROR
           : summary->warnings ? AGUI_SEVERITY_WARNING
           : summary->info     ? AGUI_SEVERITY_INFO
                               : AGUI_SEVERITY_OFF;
}

static bool passes(const struct record *record, const struct view_filter *filter) {
    return worst_severity(&record->state.summary) >= filter->severity &&
           (!filter->needs_symptom || record->state.summary.symptoms) &&
           (!filter->route || is_on_route(record, filter->route)) &&
           (!filter->id_part || has_id_part(record, filter->id_part)) &&
           (!filter->rule || breaks_rule(record, filter->rule));
}

size_t view_list(const struct history *history, const struct view_filter *filter,
                 struct view *views, size_t capacity, struct view_usage *usage) {
    size_t count = 0;
    pthread_mutex_lock(&history->records->lock);
    *usage =
        (struct view_usage){{history->open_count, history->records->detail_bytes}, history->ended};
    for (const struct history_entry *entry = TAILQ_FIRST(&history->entries);
         entry && count < capacity; entry = TAILQ_NEXT(entry, by_age)) {
        if (passes(entry->record, filter)) {
            take(&views[count++], entry);
        }
    }
    pthread_mutex_unlock(&history->records->lock);
    return count;
}

bool view_find(const struct history *history, uint64_t id, struct view *view) {
    pthread_mutex_lock(&history->records->lock);
    const struct history_entry *entry = TAILQ_FIRST(&history->entries);
    while (entry && entry->id > id) {
        entry = TAILQ_NEXT(entry, by_age);
    }
    bool is_found = entry && entry->id == id;
    if (is_found) {
        take(view, entry);
        view->timeline = timeline_copy(&entry->record->timeline);
    }
    pthread_mutex_unlock(&history->records->lock);
    return is_found;
}

void view_release(struct view *views, size_t count) {
    for (size_t i = 0; i < count; i++) {
        record_release(views[i].record);
        free(views[i].timeline.bands);
    }
}
