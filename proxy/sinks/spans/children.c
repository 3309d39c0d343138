#include "proxy/sinks/spans/children.h"

/* It also bounds the searches, which visit each open span. */
enum { MAX_OPEN = 1000 };

enum child_kind { CHILD_STEP, CHILD_CALL, CHILD_SUBAGENT };

static const struct {
    const char *operation;
    bool is_gen_ai;
    const char *name_key;
    const char *id_key;
} kinds[] = {
    [CHILD_STEP] = {"step", false, "agui.step.name", NULL},
    [CHILD_CALL] = {"execute_tool", true, "gen_ai.tool.name", "gen_ai.tool.call.id"},
    [CHILD_SUBAGENT] = {"invoke_agent", true, "gen_ai.agent.name", "agui.subagent.run_id"},
};

struct child {
    LIST_ENTRY(child) link;
    enum child_kind kind;
    bool is_chunked;
    fingerprint key;      /* of its id, or of a step's name */
    fingerprint owner;    /* the key of its subagent, or 0 */
    struct child *parent; /* an older one, or NULL for the run */
    struct span_id span_id;
    agui_time started_at;

    /* Where a call's span goes if no result comes: it ends with the last that was seen of it. */
    agui_time last_seen_at;
    struct span_id parent_then;

    struct span_label name;
    struct span_label id;
};

static fingerprint key_of(const struct children *children, struct jvalue id) {
    return trace_key_of(children->trace, id);
}

#define FIND(result, children, condition)                                                          \
    struct child *result = LIST_FIRST(&(children)->open);                                          \
    while ((result) && !(condition)) {                                                             \
        (result) = LIST_NEXT(result, link);                                                        \
    }

static struct child *find(const struct children *children, enum child_kind kind, fingerprint key) {
    FIND(child, children, child->key == key && child->kind == kind)
    return child;
}

static struct child *find_step(const struct children *children, fingerprint key,
                               fingerprint owner) {
    FIND(step, children, step->key == key && step->owner == owner && step->kind == CHILD_STEP)
    return step;
}

/* The owner's newest step, or else the owner. A tag may name a subagent that was not announced. */
static struct child *find_parent(const struct children *children, fingerprint owner) {
    FIND(parent, children,
         (parent->kind == CHILD_STEP && parent->owner == owner) ||
             (parent->kind == CHILD_SUBAGENT && parent->key == owner))
    if (parent || !owner) {
        return parent;
    }
    FIND(step, children, step->kind == CHILD_STEP && !step->owner)
    return step;
}

static struct span_id parent_id(const struct children *children, const struct child *child) {
    return child->parent ? child->parent->span_id : children->run;
}

static void note_seen(const struct children *children, struct child *child, agui_time at) {
    if (child) {
        child->last_seen_at = at;
        child->parent_then = parent_id(children, child);
    }
}

/* NULL at a limit. */
static struct child *begin(struct children *children, enum child_kind kind, fingerprint key,
                           fingerprint owner, struct child *parent, agui_time at) {
    struct trace *trace = children->trace;
    struct child *child = children->count < MAX_OPEN ? trace_allocate(trace, sizeof *child) : NULL;
    if (!child) {
        sinks_tally(trace->sinks, TALLY_SPANS_LIMIT, 1);
        return NULL;
    }
    *child = (struct child){.kind = kind,
                            .key = key,
                            .owner = owner,
                            .parent = parent,
                            .span_id = trace_new_span_id(trace),
                            .started_at = at};
    note_seen(children, child, at);
    LIST_INSERT_HEAD(&children->open, child, link);
    children->count++;
    return child;
}

static void end_under(struct children *children, struct child *child, struct span_id parent,
                      agui_time at, const char *outcome, const char *error_type) {
    struct attribute room[MAX_SPAN_ATTRIBUTES];
    Otlp__Attribute *list[MAX_SPAN_ATTRIBUTES];
    struct attributes attributes = ATTRIBUTES_IN(room, list);
    const char *operation = kinds[child->kind].operation;
    if (kinds[child->kind].is_gen_ai) {
        attributes_text(&attributes, "gen_ai.operation.name", operation);
        attributes_text(&attributes, kinds[child->kind].id_key, child->id.text);
    }
    attributes_text(&attributes, kinds[child->kind].name_key, child->name.text);
    trace_export(children->trace,
                 &(struct ended_span){.id = child->span_id,
                                      .parent = &parent,
                                      .operation = operation,
                                      .subject = child->name.text,
                                      .started_at = child->started_at,
                                      .ended_at = at,
                                      .outcome = outcome,
                                      .error_type = error_type},
                 &attributes);
    for (struct child *newer = LIST_FIRST(&children->open); newer != child;
         newer = LIST_NEXT(newer, link)) {
        newer->parent = newer->parent == child ? child->parent : newer->parent;
    }
    LIST_REMOVE(child, link);
    children->count--;
    trace_free(children->trace, child, sizeof *child);
}

static void extend_ancestors(const struct children *children, const struct child *child,
                             agui_time at) {
    for (struct child *above = child->parent; above; above = above->parent) {
        if (at > above->last_seen_at) {
            note_seen(children, above, at);
        }
    }
}

static void end(struct children *children, struct child *child, agui_time at, const char *outcome,
                const char *error_type) {
    if (child) {
        extend_ancestors(children, child, at);
        end_under(children, child, parent_id(children, child), at, outcome, error_type);
    }
}

static void end_unfinished(struct children *children, struct child *child,
                           struct child_ending ending) {
    if (child->kind == CHILD_CALL && !ending.broke_off) {
        extend_ancestors(children, child, child->last_seen_at);
        end_under(children, child, child->parent_then, child->last_seen_at, "no_result", NULL);
    } else {
        end(children, child, ending.at, "unfinished", ending.error_type);
    }
}

void children_end(struct children *children, struct child_ending ending) {
    for (struct child *older, *child = LIST_FIRST(&children->open); child; child = older) {
        older = LIST_NEXT(child, link);
        end_unfinished(children, child, ending);
    }
}

/* ---- Steps ---------------------------------------------------------------------------------- */

void children_on_step_started(struct children *children, const struct span_payload *event,
                              agui_time at) {
    fingerprint key = key_of(children, event->step_name);
    fingerprint owner = key_of(children, event->subagent_id);
    if (!key || find_step(children, key, owner)) {
        return;
    }
    struct child *step = begin(children, CHILD_STEP, key, owner, find_parent(children, owner), at);
    if (step) {
        span_label_set(&step->name, event->step_name);
    }
}

void children_on_step_finished(struct children *children, const struct span_payload *event,
                               agui_time at) {
    fingerprint key = key_of(children, event->step_name);
    struct child *step = find_step(children, key, key_of(children, event->subagent_id));
    end(children, step ? step : find(children, CHILD_STEP, key), at, "success", NULL);
}

/* ---- Tool calls ----------------------------------------------------------------------------- */

/* NULL without an id, and at a limit. */
static struct child *find_or_begin_call(struct children *children, const struct span_payload *event,
                                        agui_time at) {
    fingerprint key = key_of(children, event->call_id);
    struct child *call = find(children, CHILD_CALL, key);
    if (call || !key || key == children->dropped_call) {
        return call;
    }
    fingerprint owner = key_of(children, event->subagent_id);
    call = begin(children, CHILD_CALL, key, owner, find_parent(children, owner), at);
    if (call) {
        span_label_set(&call->name, event->tool_name);
        span_label_set(&call->id, event->call_id);
    } else {
        children->dropped_call = key;
    }
    return call;
}

void children_on_call_start(struct children *children, const struct span_payload *event,
                            agui_time at) {
    find_or_begin_call(children, event, at);
}

/* A chunk without an id goes on with its subagent's call, or without a tag with the newest. */
void children_on_call_chunk(struct children *children, const struct span_payload *event,
                            agui_time at) {
    if (event->call_id.kind != J_STRING) {
        fingerprint owner = key_of(children, event->subagent_id);
        FIND(newest, children, newest->is_chunked && (!owner || newest->owner == owner))
        note_seen(children, newest, at);
        return;
    }
    struct child *call = find_or_begin_call(children, event, at);
    if (call) {
        call->is_chunked = true;
        note_seen(children, call, at);
    }
}

void children_on_call_end(struct children *children, const struct span_payload *event,
                          agui_time at) {
    note_seen(children, find(children, CHILD_CALL, key_of(children, event->call_id)), at);
}

void children_on_call_result(struct children *children, const struct span_payload *event,
                             agui_time at) {
    struct child *call = find(children, CHILD_CALL, key_of(children, event->call_id));
    end(children, call, at, "success", NULL);
}

/* ---- Subagents ------------------------------------------------------------------------------ */

void children_on_subagent_started(struct children *children, const struct span_payload *event,
                                  agui_time at) {
    fingerprint key = key_of(children, event->subagent_id);
    if (!key || find(children, CHILD_SUBAGENT, key)) {
        return;
    }
    fingerprint owner = key_of(children, event->parent_subagent_id);
    struct child *call = find(children, CHILD_CALL, key_of(children, event->parent_call_id));
    struct child *subagent =
        begin(children, CHILD_SUBAGENT, key, owner, call ? call : find_parent(children, owner), at);
    if (subagent) {
        span_label_set(&subagent->name, event->name);
        span_label_set(&subagent->id, event->subagent_id);
    }
}

/* Its steps end with it. Unless it failed, its calls may yet be answered. */
static void end_subagent(struct children *children, const struct span_payload *event, agui_time at,
                         const char *outcome, const char *error_type) {
    struct child *subagent = find(children, CHILD_SUBAGENT, key_of(children, event->subagent_id));
    if (!subagent) {
        return;
    }
    for (struct child *older, *child = LIST_FIRST(&children->open); child != subagent;
         child = older) {
        older = LIST_NEXT(child, link);
        if (child->owner == subagent->key &&
            (child->kind == CHILD_STEP || (child->kind == CHILD_CALL && error_type))) {
            end(children, child, at, "unfinished", error_type);
        }
    }
    end(children, subagent, at, outcome, error_type);
}

void children_on_subagent_finished(struct children *children, const struct span_payload *event,
                                   agui_time at) {
    bool is_suspended = jvalue_is(jvalue_get(event->outcome, "type"), "suspended");
    end_subagent(children, event, at, is_suspended ? "suspended" : "success", NULL);
}

void children_on_subagent_error(struct children *children, const struct span_payload *event,
                                agui_time at) {
    end_subagent(children, event, at, "subagent_error", "subagent_error");
}
