/* A2UI that activities carry. A snapshot is applied from its own text, and a delta that only
 * appends from the messages that it adds. Any other delta means applying the patched list anew,
 * which for every delta would take quadratic time. So that work is paid for with credit that the
 * peer's bytes earn, and without credit it waits for the end of the run. */
#include "core/a2ui/carriers.h"
#include "core/a2ui/origins.h"
#include "core/json/patch.h"

enum { FREE_CREDIT_BYTES = 1 << 20, CREDIT_PER_BYTE = 4 };

/* Version 0.0.2 of the A2UI middleware uses the second. */
static const struct list_key list_keys[] = {{OPERATIONS_KEY, "/content/" OPERATIONS_KEY},
                                            {"operations", "/content/operations"}};

struct surface_activity {
    struct entry entry;
    STAILQ_ENTRY(surface_activity) link;
    uint64_t serial;  /* 0 unless it is in the run's list */
    bool is_judged;   /* it is an A2UI activity whose content we know */
    fingerprint text; /* of the list, until a delta changes it */
    int64_t set_at;
    struct origins origins;
    struct message_list *list; /* NULL unless it is up to date */
    struct document *patched;  /* the patched content, while it waits to be applied; borrowed */
};

static void drop_list(struct surface_activity *activity) {
    list_free(activity->list);
    activity->list = NULL;
    activity->patched = NULL;
}

static void stop_judging(struct a2ui *a2ui, struct surface_activity *activity) {
    drop_list(activity);
    origins_reset(a2ui, &activity->origins, NULL, a2ui->ctx->place, 0);
    activity->is_judged = false;
    activity->text = 0;
}

static struct surface_activity *activity_find(struct a2ui *a2ui, struct jvalue id) {
    struct entry probe = probe_of(a2ui, text_of(a2ui->ctx, id));
    return table_find(&a2ui->activities, &probe);
}

static struct surface_activity *activity_get(struct a2ui *a2ui, struct jvalue id) {
    return a2ui_record(a2ui, &a2ui->bytes, &a2ui->activities,
                       probe_of(a2ui, text_of(a2ui->ctx, id)), sizeof(struct surface_activity));
}

static void enlist(struct a2ui *a2ui, struct surface_activity *activity) {
    if (!activity->serial) {
        activity->serial = ++a2ui->serials;
        STAILQ_INSERT_TAIL(&a2ui->run.activities, activity, link);
    }
}

struct carried {
    const struct list_key *key; /* NULL for progress, which has no list */
    struct jvalue messages;
};

static struct carried carried_by(struct jvalue content) {
    for (size_t i = 0; i < COUNT_OF(list_keys); i++) {
        struct jvalue messages = jvalue_get(content, list_keys[i].name);
        if (messages.kind == J_ARRAY) {
            return (struct carried){&list_keys[i], messages};
        }
    }
    return (struct carried){0};
}

struct jvalue activity_operations(struct jvalue content) {
    return carried_by(content).messages;
}

static void set_content(struct a2ui *a2ui, struct surface_activity *activity,
                        struct carried carried, struct place place) {
    size_t count = 0;
    for (struct jwalk walk = jwalk_items(carried.messages); jwalk_next(&walk);) {
        count++;
    }
    drop_list(activity);
    origins_reset(a2ui, &activity->origins, carried.key, place, count);
    activity->is_judged = true;
    activity->text = fingerprint_text(a2ui->ctx, jvalue_source(carried.messages));
    activity->set_at = (int64_t)a2ui->ctx->summary.events;
    a2ui->patch_credit_bytes += CREDIT_PER_BYTE * (int64_t)carried.messages.size;
}

struct jvalue activity_remember(struct a2ui *a2ui, struct jvalue id, struct jvalue content) {
    struct carried carried = carried_by(content);
    struct surface_activity *activity = id.kind == J_STRING ? activity_get(a2ui, id) : NULL;
    /* A MESSAGES_SNAPSHOT that only echoes what the run has sent leaves that to be judged. */
    if (activity &&
        (!activity->text ||
         activity->text != fingerprint_text(a2ui->ctx, jvalue_source(carried.messages)))) {
        set_content(a2ui, activity, carried, (struct place){.index = NO_EVENT});
    }
    return carried.messages;
}

static void apply_all(struct a2ui *a2ui, struct surface_activity *activity,
                      struct jvalue messages) {
    drop_list(activity);
    enlist(a2ui, activity);
    struct message_list *list = activity->list = list_new(a2ui, CARRIER_ACTIVITY);
    if (!list) {
        return;
    }
    list->serial = activity->serial;
    list->unsearched = messages;
    for (struct jwalk walk = jwalk_items(messages);
         a2ui_applies(a2ui->ctx) && jwalk_next(&walk) &&
         walk.index < origins_count(&activity->origins);) {
        apply_message(list, *origins_at(&activity->origins, walk.index), walk.value);
    }
    list->unsearched = NO_JVALUE;
}

void a2ui_on_activity_snapshot(struct a2ui_rules *rules, const struct event *event) {
    bool is_a2ui = jvalue_is(event_field(event, FIELD_ACTIVITY_TYPE), ACTIVITY_TYPE);
    struct a2ui *a2ui = is_a2ui || rules->state ? a2ui_get(rules) : NULL;
    if (!a2ui) {
        return;
    }
    struct jvalue id = event_field(event, FIELD_MESSAGE_ID);
    struct surface_activity *activity = is_a2ui ? activity_get(a2ui, id) : activity_find(a2ui, id);
    if (activity && is_a2ui) {
        struct carried carried = carried_by(event_field(event, FIELD_CONTENT));
        set_content(a2ui, activity, carried, a2ui->ctx->place);
        apply_all(a2ui, activity, carried.messages);
    } else if (activity) {
        stop_judging(a2ui, activity);
    }
}

/* Absent if there is none, and if a limit is met, which ends the judging of A2UI. */
static struct jnode patched_list(struct a2ui *a2ui, struct document *content,
                                 const struct list_key *key) {
    struct jnode list = {0};
    enum tree_status status =
        document_is_loaded(content) ? document_find_array(content, key->name, &list) : TREE_OK;
    if (status != TREE_OK) {
        skip_rule_for_tree(a2ui->ctx, status, RULE_AGUI1302);
        skip_from_here(a2ui->ctx, status == TREE_NO_MEMORY ? SKIP_NO_MEMORY : SKIP_STATE_SIZE,
                       NEED_SURFACES);
    }
    return list;
}

static void apply_patched(struct a2ui *a2ui, struct surface_activity *activity) {
    const struct list_key *key = activity->origins.key;
    struct jnode list = key ? patched_list(a2ui, activity->patched, key) : (struct jnode){0};
    struct buffer text =
        buffer_on_account(&a2ui->ctx->account, limit_of(a2ui->ctx, AGUI_LIMIT_A2UI_BYTES));
    if (jnode_exists(list)) {
        tree_write(&activity->patched->tree, list, &text);
    }
    if (text.status != BUFFER_OK) {
        skip_from_here(a2ui->ctx, text.status == BUFFER_FULL ? SKIP_A2UI_SIZE : SKIP_NO_MEMORY,
                       NEED_SURFACES);
    } else if (jnode_exists(list)) {
        apply_all(a2ui, activity, scan_json(buffer_slice(&text), SCAN_MAX_DEPTH).value);
    }
    activity->patched = NULL;
    a2ui->patch_credit_bytes -= (int64_t)text.size;
    buffer_fini(&text);
}

/* Each message from `first` on is the value of a step, and they come in the steps' order. */
static void apply_appended(struct surface_activity *activity, size_t first, struct jvalue steps) {
    const struct origins *origins = &activity->origins;
    for (struct jwalk walk = jwalk_items(steps);
         first < origins_count(origins) && jwalk_next(&walk);) {
        if (origins_at(origins, first)->index == walk.index) {
            apply_message(activity->list, *origins_at(origins, first++),
                          patch_read_step(walk.value).value);
        }
    }
}

static void take_delta(struct a2ui *a2ui, struct surface_activity *activity, struct jvalue steps,
                       struct document *content) {
    const struct list_key *key = NULL;
    size_t count = 0;
    for (size_t i = 0; !key && i < COUNT_OF(list_keys); i++) {
        struct jnode list = patched_list(a2ui, content, &list_keys[i]);
        if (jnode_exists(list)) {
            key = &list_keys[i];
            count = tree_container(&content->tree, list)->count;
        }
    }
    size_t count_before = origins_count(&activity->origins);
    enum list_change change = origins_follow(a2ui, &activity->origins, steps, key, count);
    a2ui->patch_credit_bytes += CREDIT_PER_BYTE * (int64_t)steps.size;
    if (!patches_are_affordable(a2ui) || change == LIST_UNCHANGED) {
        return;
    }
    activity->text = 0;
    if (change == LIST_EXTENDED && activity->list) {
        apply_appended(activity, count_before, steps);
        return;
    }
    drop_list(activity);
    enlist(a2ui, activity);
    activity->patched = content;
    if (a2ui->patch_credit_bytes > -FREE_CREDIT_BYTES) {
        apply_patched(a2ui, activity);
    }
}

void a2ui_on_activity_delta(struct a2ui_rules *rules, const struct event *event,
                            struct document *content, enum tree_status limit_met) {
    struct a2ui *a2ui = rules->state ? a2ui_get(rules) : NULL;
    struct surface_activity *activity =
        a2ui ? activity_find(a2ui, event_field(event, FIELD_MESSAGE_ID)) : NULL;
    if (!activity || !activity->is_judged) {
        return;
    }
    if (content && document_is_loaded(content)) {
        take_delta(a2ui, activity, event_field(event, FIELD_PATCH), content);
    } else {
        stop_judging(a2ui, activity);
        if (limit_met != TREE_OK) {
            a2ui_on_missed_list(rules, skip_reason_for_tree(limit_met));
        }
    }
}

void a2ui_on_activities_cleared(struct a2ui_rules *rules) {
    struct surface_activity *at = rules->state ? STAILQ_FIRST(&rules->state->run.activities) : NULL;
    for (; at; at = STAILQ_NEXT(at, link)) {
        at->patched = NULL;
    }
}

void activities_end(struct a2ui *a2ui, bool finished) {
    struct message_list *ending = NULL;
    struct message_list **last = &ending;
    struct surface_activity *at;
    STAILQ_FOREACH(at, &a2ui->run.activities, link) {
        if (at->patched && patches_are_affordable(a2ui)) {
            apply_patched(a2ui, at);
        }
        /* A payload that could not be read may have been the snapshot that completed it. */
        if (at->list && finished && a2ui->ctx->payload_lost_at <= at->set_at) {
            *last = at->list;
            last = &at->list->ends_with;
        }
    }
    if (ending) {
        judge_end_of_lists(ending);
    }
    STAILQ_FOREACH(at, &a2ui->run.activities, link) {
        drop_list(at);
        at->serial = 0;
    }
}

static void release_activity(struct entry *record) {
    struct surface_activity *activity = (struct surface_activity *)record;
    list_free(activity->list);
    buffer_fini(&activity->origins.items);
}

void activities_free(struct a2ui *a2ui) {
    table_fini(&a2ui->activities, release_activity);
}
