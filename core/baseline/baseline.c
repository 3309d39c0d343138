#include "core/baseline/baseline.h"

#include "core/catalog/config.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct agui_baseline {
    pthread_mutex_t lock;
    struct hash_key key;
    struct table entries; /* by line */
    size_t listed;
    bool lacks_entries;
    atomic_bool is_off[RULE_COUNT];
};

agui_baseline *agui_baseline_new(const unsigned char key[16]) {
    agui_baseline *baseline = calloc(1, sizeof *baseline);
    if (!baseline || pthread_mutex_init(&baseline->lock, NULL) != 0) {
        free(baseline);
        return NULL;
    }
    memcpy(&baseline->key, key, sizeof baseline->key);
    return baseline;
}

void agui_baseline_free(agui_baseline *baseline) {
    if (baseline) {
        table_fini(&baseline->entries, NULL);
        pthread_mutex_destroy(&baseline->lock);
        free(baseline);
    }
}

static struct baseline_entry *look_up(agui_baseline *baseline, const struct identity *identity,
                                      bool may_add) {
    struct buffer line = buffer_with_limit(SIZE_MAX);
    struct baseline_entry *entry = NULL;
    identity_append_line(identity, &line);
    if (line.status == BUFFER_OK) {
        struct entry probe = table_probe(&baseline->key, 0, buffer_slice(&line));
        pthread_mutex_lock(&baseline->lock);
        entry = table_find(&baseline->entries, &probe);
        if (!entry && may_add &&
            baseline->entries.count - baseline->listed < MAX_BASELINE_ENTRIES &&
            (entry = table_add(&baseline->entries, &probe, sizeof *entry + line.size))) {
            memcpy(entry->line, line.data, line.size - strlen("\n"));
        }
        pthread_mutex_unlock(&baseline->lock);
    }
    buffer_fini(&line);
    return entry;
}

struct baseline_entry *baseline_get(agui_baseline *baseline, const struct identity *identity) {
    return look_up(baseline, identity, true);
}

struct baseline_entry *baseline_find_listed(agui_baseline *baseline,
                                            const struct identity *identity) {
    struct baseline_entry *entry = look_up(baseline, identity, false);
    return entry && entry->is_listed ? entry : NULL;
}

bool baseline_list(agui_baseline *baseline, const struct identity *identity) {
    struct baseline_entry *entry =
        look_up(baseline, identity, baseline->listed < MAX_BASELINE_ENTRIES);
    if (entry) {
        baseline->listed += !entry->is_listed;
        entry->is_listed = true;
        entry->rule = agui_rule_find(identity->parts[IDENTITY_RULE]);
    }
    return entry;
}

void baseline_note_occurrence(agui_baseline *baseline, struct baseline_entry *entry) {
    pthread_mutex_lock(&baseline->lock);
    *(entry ? &entry->has_occurred : &baseline->lacks_entries) = true;
    pthread_mutex_unlock(&baseline->lock);
}

void baseline_note_rules_off(agui_baseline *baseline, const agui_config *config) {
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        bool is_off_as_symptom = config->symptoms == AGUI_SEVERITY_OFF &&
                                 catalog_rules[rule].is_symptom && !config->overrides[rule].set;
        if ((is_off_as_symptom || !config_has_rule_on(config, rule)) && !baseline->is_off[rule]) {
            baseline->is_off[rule] = true;
        }
    }
}

static bool is_off(const agui_baseline *baseline, const agui_rule *rule) {
    return rule && baseline->is_off[rule->index];
}

bool baseline_keep(agui_baseline *baseline, const struct identity *identity, bool is_partial) {
    if (!is_partial && !is_off(baseline, agui_rule_find(identity->parts[IDENTITY_RULE]))) {
        return false;
    }
    struct baseline_entry *entry = baseline_get(baseline, identity);
    pthread_mutex_lock(&baseline->lock);
    bool is_added = entry && !entry->has_occurred && !entry->is_kept;
    *(entry ? &entry->is_kept : &baseline->lacks_entries) = true;
    pthread_mutex_unlock(&baseline->lock);
    return is_added;
}

static bool is_gone(const agui_baseline *baseline, const struct baseline_entry *entry) {
    return entry->is_listed && !entry->has_occurred && !is_off(baseline, entry->rule);
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Either the entries to write, or those that are gone. */
static bool visit_sorted(const agui_baseline *baseline, bool wants_gone, line_visitor *visit,
                         void *user) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&baseline->lock;
    pthread_mutex_lock(lock);
    const char **lines = calloc(baseline->entries.count + 1, sizeof *lines);
    size_t count = 0;
    for (size_t i = 0; lines && i < baseline->entries.capacity; i++) {
        const struct baseline_entry *entry = (struct baseline_entry *)baseline->entries.slots[i];
        if (entry &&
            (wants_gone ? is_gone(baseline, entry) : entry->has_occurred || entry->is_kept)) {
            lines[count++] = entry->line;
        }
    }
    bool is_whole =
        lines && (wants_gone || (!baseline->lacks_entries && count <= MAX_BASELINE_ENTRIES));
    pthread_mutex_unlock(lock);
    if (is_whole) {
        qsort(lines, count, sizeof *lines, compare_lines);
        for (size_t i = 0; i < count; i++) {
            visit(user, lines[i]);
        }
    }
    free(lines);
    return is_whole;
}

bool baseline_visit_occurred(const agui_baseline *baseline, line_visitor *visit, void *user) {
    return visit_sorted(baseline, false, visit, user);
}

bool agui_baseline_gone(const agui_baseline *baseline, line_visitor *visit, void *user) {
    return visit_sorted(baseline, true, visit, user);
}
