#include "proxy/sinks/history/view.h"

#include <stdlib.h>

static void copy_id(char out[VIEW_ID_BYTES], const char *id) {
    *(char *)mempcpy(out, id, strnlen(id, VIEW_ID_BYTES - 1)) = '\0';
}

static void take(struct view *view, struct live_record *record) {
    const char *ids = record->state.ids;
    record->holders++;
    view->record = record;
    view->state = record->state;
    view->state.ids = NULL;
    view->timeline = (struct timeline_copy){.events = record->timeline.events};
    copy_id(view->thread_id, ids ? ids : "");
    copy_id(view->run_id, ids ? next_string(ids) : "");
}

static bool breaks_rule(const struct live_record *record, const agui_rule *rule) {
    for (const struct note *note = record->state.notes; note; note = note->older) {
        if (note->kind == NOTE_FINDING && finding_head_of(note).rule == rule) {
            return true;
        }
    }
    return false;
}

static bool has_id_part(const struct live_record *record, const char *part) {
    const char *ids = record->state.ids;
    return strstr(record->names, part) ||
           (ids && (strstr(ids, part) || strstr(next_string(ids), part)));
}

/* The path counts too: an exchange that still waits for its first event may have no route yet. */
static bool is_on_route(const struct live_record *record, const char *route) {
    const char *path = next_string(next_string(record->names));
    return strcmp(record->state.route, route) == 0 || strcmp(path, route) == 0;
}

static bool passes(const struct live_record *record, const struct view_filter *filter) {
    return record_worst_severity(&record->state) >= filter->severity &&
           (!filter->route || is_on_route(record, filter->route)) &&
           (!filter->id_part || has_id_part(record, filter->id_part)) &&
           (!filter->rule || breaks_rule(record, filter->rule));
}

size_t view_list(struct live *live, const struct view_filter *filter, struct view *views,
                 size_t capacity, struct view_usage *usage) {
    size_t count = 0;
    pthread_mutex_lock(&live->lock);
    *usage = (struct view_usage){live->open, live->closed};
    for (struct live_record *record = TAILQ_FIRST(&live->records); record && count < capacity;
         record = TAILQ_NEXT(record, by_age)) {
        if (passes(record, filter)) {
            take(&views[count++], record);
        }
    }
    pthread_mutex_unlock(&live->lock);
    return count;
}

bool view_find(struct live *live, uint64_t id, struct view *view) {
    pthread_mutex_lock(&live->lock);
    struct live_record *record = store_find(live, id);
    if (record) {
        take(view, record);
        view->timeline = timeline_copy(&record->timeline);
    }
    pthread_mutex_unlock(&live->lock);
    return record != NULL;
}

void view_release(struct live *live, struct view *views, size_t count) {
    pthread_mutex_lock(&live->lock);
    for (size_t i = 0; i < count; i++) {
        store_release(views[i].record);
    }
    pthread_mutex_unlock(&live->lock);
    for (size_t i = 0; i < count; i++) {
        free(views[i].timeline.bands);
    }
}
