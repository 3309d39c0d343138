#include "core/a2ui/state.h"

#include "core/a2ui/tokens.h"

#include <stdlib.h>

void a2ui_begin_run(struct a2ui *a2ui) {
    a2ui->run = (struct a2ui_run){0};
    STAILQ_INIT(&a2ui->run.attempts);
    STAILQ_INIT(&a2ui->run.activities);
}

static void *unless_out_of_memory(struct context *ctx, void *block) {
    if (!block) {
        skip_from_here(ctx, SKIP_NO_MEMORY, NEED_SURFACES);
    }
    return block;
}

static void init(struct a2ui *a2ui, const struct a2ui_rules *rules) {
    struct context *ctx = a2ui->ctx = rules->ctx;
    size_t max_bytes = limit_of(ctx, AGUI_LIMIT_A2UI_BYTES);
    a2ui->may_have_earlier_turns = rules->may_have_earlier_turns;
    a2ui->missed_the_request = rules->missed_the_request;
    a2ui->locating_credit_bytes = FREE_LOCATING_BYTES;
    a2ui->data_budget = (struct tree_budget){.max_bytes = max_bytes,
                                             .max_depth = limit_of(ctx, AGUI_LIMIT_STATE_DEPTH),
                                             .account = &ctx->account,
                                             .hash_key = ctx->hash_key};
    schemas_init(&a2ui->schemas, &ctx->hash_key, &ctx->account, max_bytes);
    a2ui_begin_run(a2ui);
}

struct a2ui *a2ui_get(struct a2ui_rules *rules) {
    if (!a2ui_applies(rules->ctx)) {
        return NULL;
    }
    if (!rules->state) {
        rules->state = unless_out_of_memory(rules->ctx, calloc(1, sizeof *rules->state));
        if (!rules->state) {
            return NULL;
        }
        init(rules->state, rules);
    }
    return rules->state;
}

bool a2ui_may_be_slow(const struct a2ui_rules *rules, const struct event *event,
                      size_t argument_bytes) {
    enum { QUICK_PAYLOAD_BYTES = 8 * 1024, QUICK_HELD_BYTES = 64 * 1024 };
    const struct a2ui *a2ui = rules->state;
    if (a2ui && (a2ui->used_bytes - a2ui->bytes + a2ui->data_budget.used_bytes > QUICK_HELD_BYTES ||
                 (argument_bytes > QUICK_PAYLOAD_BYTES && !STAILQ_EMPTY(&a2ui->run.attempts)))) {
        return true;
    }
    return event->scan.value.size > QUICK_PAYLOAD_BYTES &&
           (!event->type ||
            ((event->type == EVENT_ACTIVITY_SNAPSHOT || event->type == EVENT_TOOL_CALL_RESULT) &&
             mentions(event->scan.value, SLICE("a2ui"))));
}

void a2ui_on_missed_list(struct a2ui_rules *rules, enum skip_reason reason) {
    struct a2ui *a2ui = a2ui_get(rules);
    if (a2ui) {
        a2ui->missed_a_list = true;
        skip_part_of(rules->ctx, reason, NEED_SURFACES);
    }
}

void a2ui_settle_doubts(struct a2ui *a2ui) {
    struct checker *checker = &a2ui->schemas.checker;
    if (checker->doubts & DOUBT_NO_MEMORY) {
        skip_from_here(a2ui->ctx, SKIP_NO_MEMORY, NEED_SURFACES);
    } else if (checker->doubts & DOUBT_LIMIT) {
        skip_part_of(a2ui->ctx, SKIP_A2UI_WORK, NEED_SURFACES);
    } else if (checker->doubts) {
        skip_part_of(a2ui->ctx, SKIP_A2UI_SCHEMA, NEED_KNOWN_KEYWORDS);
    }
    checker->doubts = 0;
    checker->marks.size = 0;
}

void a2ui_skip_data(struct a2ui *a2ui, enum tree_status status) {
    enum skip_reason reason = status == TREE_NO_MEMORY || a2ui->ctx->account.was_refused
                                  ? SKIP_NO_MEMORY
                              : status == TREE_TOO_LARGE ? SKIP_A2UI_SIZE
                                                         : SKIP_A2UI_WORK;
    skip_part_of(a2ui->ctx, reason, NEED_DATA_MODEL);
}

struct pointer a2ui_locate(struct a2ui *a2ui, struct jvalue whole, struct jvalue value) {
    uintptr_t offset = (uintptr_t)value.start - (uintptr_t)whole.start;
    if (!lies_in(value, whole)) {
        return (struct pointer){0};
    }
    if ((int64_t)offset > a2ui->locating_credit_bytes) {
        /* Faults are told apart by their places, so some will now be taken for repeats. */
        skip_part_of(a2ui->ctx, SKIP_A2UI_WORK, NEED_SURFACES);
        return (struct pointer){0};
    }
    a2ui->locating_credit_bytes -= (int64_t)offset;
    return pointer_to_place(whole, value.start);
}

struct jvalue a2ui_parse_string(struct a2ui_rules *rules, struct jvalue string,
                                struct buffer *storage) {
    struct slice text = jvalue_text(string, storage);
    if (!text.data) {
        if (storage->status != BUFFER_OK) {
            a2ui_on_missed_list(rules, SKIP_NO_MEMORY);
        }
        return NO_JVALUE;
    }
    struct scan_result scan = scan_json(text, limit_of(rules->ctx, AGUI_LIMIT_NESTING));
    if (scan.status == SCAN_TOO_DEEP) {
        a2ui_on_missed_list(rules, SKIP_NESTING);
    }
    return scan.value;
}

static bool charge(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    if (is_lost(a2ui->ctx, NEED_SURFACES)) {
        return false;
    }
    if (bytes > limit_of(a2ui->ctx, AGUI_LIMIT_A2UI_BYTES) - a2ui->used_bytes) {
        skip_from_here(a2ui->ctx, SKIP_A2UI_SIZE, NEED_SURFACES);
        return false;
    }
    if (!account_take(&a2ui->ctx->account, bytes)) {
        skip_from_here(a2ui->ctx, SKIP_NO_MEMORY, NEED_SURFACES);
        return false;
    }
    a2ui->used_bytes += bytes;
    *tally += bytes;
    return true;
}

void a2ui_refund(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    account_give(&a2ui->ctx->account, bytes);
    a2ui->used_bytes -= bytes;
    *tally -= bytes;
}

void *a2ui_allocate(struct a2ui *a2ui, size_t *tally, size_t bytes) {
    return charge(a2ui, tally, bytes) ? unless_out_of_memory(a2ui->ctx, calloc(1, bytes)) : NULL;
}

bool a2ui_append(struct a2ui *a2ui, size_t *tally, struct buffer *buffer, struct slice bytes) {
    /* A buffer grows by doubling. */
    return charge(a2ui, tally, 2 * bytes.size) &&
           unless_out_of_memory(a2ui->ctx, buffer_append(buffer, bytes) ? buffer : NULL);
}

void *a2ui_record(struct a2ui *a2ui, size_t *tally, struct table *table, struct entry probe,
                  size_t record_size) {
    void *record = table_find(table, &probe);
    if (record || !charge(a2ui, tally, table_record_bytes(&probe, record_size))) {
        return record;
    }
    return unless_out_of_memory(a2ui->ctx, table_add(table, &probe, record_size));
}

struct surface_memory *memory_get(struct a2ui *a2ui, const struct entry *id) {
    return a2ui_record(a2ui, &a2ui->bytes, &a2ui->surfaces, *id, sizeof(struct surface_memory));
}

struct surface_memory *memory_set(struct a2ui *a2ui, const struct entry *id,
                                  enum surface_state state, uint64_t source) {
    struct surface_memory *memory = memory_get(a2ui, id);
    if (memory) {
        bool is_sole = memory->state == SURFACE_UNSEEN || memory->sole_source == source;
        memory->sole_source = is_sole ? source : 0;
        memory->state = state;
    }
    return memory;
}
