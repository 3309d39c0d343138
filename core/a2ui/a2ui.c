/* The life of the A2UI state: made on first use, renewed with each run, dropped at the limit. */
#include "core/a2ui/replay.h"

#include <stdlib.h>

static void run_begin(struct a2ui *a2ui) {
    a2ui->run = (struct a2ui_run){0};
    STAILQ_INIT(&a2ui->run.attempts);
    STAILQ_INIT(&a2ui->run.activities);
}

static void run_drop(struct a2ui *a2ui) {
    attempts_free(a2ui);
    table_fini(&a2ui->run.reported, NULL);
    a2ui_refund(a2ui, &a2ui->run.bytes, a2ui->run.bytes);
    replay_free(a2ui->bare);
    a2ui->bare = NULL;
}

struct a2ui *a2ui_get(agui_validator *v) {
    if (!a2ui_applies(v)) {
        return NULL;
    }
    if (!v->a2ui) {
        v->a2ui = calloc(1, sizeof *v->a2ui);
        if (!v->a2ui) {
            skip_a2ui_rules(v, SKIP_NO_MEMORY);
            return NULL;
        }
        v->a2ui->v = v;
        run_begin(v->a2ui);
    }
    return v->a2ui;
}

void a2ui_free(agui_validator *v) {
    struct a2ui *a2ui = v->a2ui;
    if (a2ui) {
        run_drop(a2ui);
        activities_free(a2ui);
        table_fini(&a2ui->surfaces, NULL);
        table_fini(&a2ui->declared.names, NULL);
        account_give(&v->account, a2ui->used_bytes);
        free(a2ui);
        v->a2ui = NULL;
    }
}

void a2ui_settle(agui_validator *v) {
    if (v->skips.a2ui_lost) {
        a2ui_free(v);
    }
}

void a2ui_on_end(agui_validator *v, enum a2ui_end end) {
    struct a2ui *a2ui = v->a2ui;
    if (a2ui && a2ui_applies(v)) {
        if (a2ui->bare) {
            replays_judge_end(a2ui->bare);
        }
        activities_end(a2ui, end == A2UI_FINISHED);
        attempts_release(a2ui, end == A2UI_ABANDONED);
        run_drop(a2ui);
        run_begin(a2ui);
        a2ui->judged_from = v->place.index;
    }
    a2ui_settle(v);
}

void a2ui_on_missed_list(agui_validator *v, enum skip_reason reason) {
    struct a2ui *a2ui = a2ui_get(v);
    for (enum rule rule = 0; a2ui && rule < RULE_COUNT; rule++) {
        a2ui->missed_a_list = true;
        if (rule_is_a2ui(rule)) {
            skip_rule(v, reason, rule);
        }
    }
}

struct jvalue a2ui_parse_string(agui_validator *v, struct jvalue string, struct buffer *storage) {
    struct slice text = jvalue_text(string, storage);
    if (!text.data) {
        if (storage->status != BUFFER_OK) {
            a2ui_on_missed_list(v, SKIP_NO_MEMORY);
        }
        return NO_JVALUE;
    }
    struct scan_result scan = scan_json(text, limit_of(v, AGUI_LIMIT_NESTING));
    if (scan.status == SCAN_TOO_DEEP) {
        a2ui_on_missed_list(v, SKIP_NESTING);
    }
    return scan.value;
}

bool a2ui_charge(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    if (a2ui->v->skips.a2ui_lost) {
        return false;
    }
    if (bytes > limit_of(a2ui->v, AGUI_LIMIT_A2UI_BYTES) - a2ui->used_bytes) {
        skip_a2ui_rules(a2ui->v, SKIP_A2UI_SIZE);
        return false;
    }
    if (!account_take(&a2ui->v->account, bytes)) {
        skip_a2ui_rules(a2ui->v, SKIP_NO_MEMORY);
        return false;
    }
    a2ui->used_bytes += bytes;
    *tally += bytes;
    return true;
}

void a2ui_refund(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    account_give(&a2ui->v->account, bytes);
    a2ui->used_bytes -= bytes;
    *tally -= bytes;
}

static void *unless_out_of_memory(struct a2ui *a2ui, void *block) {
    if (!block) {
        skip_a2ui_rules(a2ui->v, SKIP_NO_MEMORY);
    }
    return block;
}

void *a2ui_allocate(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    return a2ui_charge(a2ui, tally, bytes) ? unless_out_of_memory(a2ui, calloc(1, bytes)) : NULL;
}

bool a2ui_append(struct a2ui *a2ui, size_t *tally, struct buffer *buffer, struct slice bytes) {
    /* A buffer grows by doubling. */
    return a2ui_charge(a2ui, tally, 2 * bytes.size) &&
           unless_out_of_memory(a2ui, buffer_append(buffer, bytes) ? buffer : NULL);
}

void *a2ui_record(struct a2ui *a2ui, size_t *tally, struct table *table, struct entry probe,
                  size_t record_size) {
    void *record = table_find(table, &probe);
    if (record || !a2ui_charge(a2ui, tally, table_record_bytes(&probe, record_size))) {
        return record;
    }
    return unless_out_of_memory(a2ui, table_add(table, &probe, record_size));
}
