#include "core/symptoms/state.h"

#include "core/catalog/feature_matrix.h"
#include "core/json/scan.h"
#include "core/rules/outcome.h"
#include "core/symptoms/shared_limits.h"

/* Reading a patched state costs its whole size. These keep the total linear in the input. */
enum { FIRST_ALLOWANCE_BYTES = 16 * 1024, ALLOWANCE_PER_BYTE = 2 };

static const enum rule state_rules[] = {RULE_AGUI2009, RULE_AGUI2010, RULE_AGUI2011};

static void forget_state(struct state_watch *watch) {
    state_view_fini(&watch->view);
    losses_clear(&watch->losses);
    watch->is_patched = watch->run.edit_is_undone = false;
    watch->has_changed = true;
}

static void run_out_of_memory(struct state_watch *watch) {
    for (size_t i = 0; i < COUNT_OF(state_rules); i++) {
        skip_rule(watch->ctx, SKIP_NO_MEMORY, state_rules[i]);
    }
    forget_state(watch);
}

static bool is_judging(const struct state_watch *watch) {
    return !watch->run.has_reported && !watch->ctx->summary.replay &&
           !watch->ctx->findings.client_stopped;
}

/* 0 for a state that has nothing in it, however it says so. */
static fingerprint whole_of(const struct state_view *view) {
    const struct part *root = state_view_root(view);
    return root->kind == J_NULL || (root->kind == J_OBJECT && part_is_empty(root)) ? 0
                                                                                   : root->value;
}

static bool was_seen(const struct state_run *run, fingerprint shown) {
    for (size_t i = 0; i < run->earlier_count && i < EARLIER_STATES; i++) {
        if (run->earlier[i] == shown) {
            return true;
        }
    }
    return false;
}

static void note_seen(struct state_run *run, fingerprint shown) {
    if (!was_seen(run, shown)) {
        size_t count = run->earlier_count++;
        run->earlier[count ? 1 + (count - 1) % (EARLIER_STATES - 1) : 0] = shown;
    }
}

/* Takes over `view`, whose text is `state`, as the current one. */
static void move_on(struct state_watch *watch, struct state_view view, struct jvalue state) {
    if (is_judging(watch)) {
        watch->run.has_reported = losses_judge(&watch->losses, &view, state);
    }
    watch->has_changed |= whole_of(&view) != watch->requested;
    watch->run.edit_is_undone &= view.content == watch->run.opening;
    note_seen(&watch->run, view.shown);
    state_view_fini(&watch->view);
    watch->view = view;
    watch->is_patched = false;
}

static void read_patched_state(struct state_watch *watch) {
    const struct document *document = &watch->state->document;
    struct buffer text = scratch_buffer(watch->ctx);
    struct state_view view = {0};
    struct jvalue state = NO_JVALUE;
    if (buffer_reserve(&text, tree_measure(&document->tree, document->root).text_bytes)) {
        tree_write(&document->tree, document->root, &text);
        state = scan_json(buffer_slice(&text), SCAN_MAX_DEPTH).value;
    }
    if (jvalue_exists(state)) {
        view = state_view_of(watch->ctx, state, VIEW_OF_PATCHED, &watch->view);
    }
    if (state_view_is_known(&view)) {
        move_on(watch, view, state);
    } else {
        run_out_of_memory(watch);
    }
    buffer_fini(&text);
}

/* Brings the view up to date if `is_free` or the allowance lets it. Returns whether it is. */
static bool catch_up(struct state_watch *watch, bool is_free) {
    const struct document *document = &watch->state->document;
    size_t cost = is_free ? 0 : document->tree.text_size + document->tree.copied_bytes;
    if (watch->state->knowledge == STATE_LOST ||
        (watch->is_patched && !document_is_known(document))) {
        forget_state(watch);
    } else if (watch->is_patched && cost <= watch->allowance) {
        watch->allowance -= cost;
        read_patched_state(watch);
    }
    return !watch->is_patched && state_view_is_known(&watch->view);
}

/* The input that made a state has paid for reading it once before it is replaced. */
static void before_snapshot(void *watch) {
    catch_up(watch, true);
}

static void on_arguments(void *user, const struct item *call, struct jvalue arguments) {
    struct state_watch *watch = user;
    if (is_judging(watch)) {
        watch->run.has_reported = predictions_on_arguments(&watch->predictions, call, arguments);
    }
}

static uint32_t shorten(fingerprint content) {
    return (uint32_t)(content >> 32);
}

/* The thread's note has two halves: the content that a run left, and the content that its request
 * sent. A request that sends the same again regenerates, or is from a client that keeps no state.
 * If a limit hid what the run left, the whole note is that limit's reason plus 1. */
static uint64_t note_of(fingerprint left, fingerprint sent) {
    return (uint64_t)shorten(left) << 32 | shorten(sent);
}

static uint32_t content_before_edit(uint64_t note, fingerprint sent) {
    uint32_t left = (uint32_t)(note >> 32);
    return sent && shorten(sent) != left && shorten(sent) != (uint32_t)note ? left : 0;
}

void state_watch_on_request(struct state_watch *watch, struct jvalue messages,
                            struct jvalue state) {
    static const struct jvalue nothing = {"{}", 2, J_OBJECT, false};
    uint64_t note = watch->thread->notes.state;
    watch->thread->notes.state = 0;
    watch->request_is_moot = !jvalue_has_items(messages);
    watch->view =
        state_view_of(watch->ctx, jvalue_exists(state) ? state : nothing,
                      watch->request_is_moot ? VIEW_OF_PATCHED : VIEW_OF_REQUEST, &watch->view);
    if (!state_view_is_known(&watch->view)) {
        run_out_of_memory(watch);
        return;
    }
    watch->allowance = ALLOWANCE_PER_BYTE * (uint64_t)state.size;
    watch->requested = whole_of(&watch->view);
    watch->requested_content = watch->view.content;
    if (note && note <= SKIP_REASON_COUNT) {
        skip_rule(watch->ctx, (enum skip_reason)(note - 1), RULE_AGUI2011);
    }
    if (!watch->request_is_moot) {
        watch->before_edit = content_before_edit(note, watch->view.content);
        watch->run.hints.request_keys = count_request_keys(&watch->view);
    }
}

static void begin_run(struct state_watch *watch) {
    watch->losses.ctx = watch->ctx;
    watch->predictions.items = watch->items;
    watch->state->before_snapshot = before_snapshot;
    watch->state->watcher = watch;
    watch->run.is_open = true;
    watch->run.hints.last_snapshot_at = NO_EVENT;
    watch->allowance += watch->has_ended_run ? 0 : FIRST_ALLOWANCE_BYTES;
    if (state_view_is_known(&watch->view)) {
        note_seen(&watch->run, watch->view.shown);
    }
}

static void count_calls(struct state_watch *watch) {
    struct state_run *run = &watch->run;
    for (const struct item *call = run->last_call ? STAILQ_NEXT(run->last_call, call_link)
                                                  : STAILQ_FIRST(&watch->items->calls->in_run);
         call; call = STAILQ_NEXT(call, call_link)) {
        run->last_call = call;
        run->waiting_calls++;
    }
    run->hints.calls_overlapped |= run->waiting_calls > 1;
}

static bool report_undone_edit(struct context *ctx, const struct place *place) {
    return report(ctx, CHECK_STATE_LOSES_EDIT, resting_on_request(site_at(place, "/snapshot")),
                  "the user's own edit is undone: the snapshot puts back the state from before "
                  "it; start each run from the request's state, and not from a stored one");
}

/* After a call, the old state may be what the user asked for. Without the thread's memory, an old
 * state shows in that the run opens with it, takes up the request's, and goes back. */
static bool judge_edit(struct state_watch *watch, const struct state_view *snapshot) {
    struct state_run *run = &watch->run;
    unsigned output = FEATURE_BIT(FEATURE_CHAT) | FEATURE_BIT(FEATURE_BACKEND_TOOLS);
    bool differs = snapshot->content != watch->requested_content;
    if (watch->request_is_moot || !watch->requested_content || !differs) {
        return false;
    }
    if (!run->snapshots && !(watch->ctx->features & output)) {
        run->opening = snapshot->content;
    } else if (run->opening && snapshot->content == run->opening &&
               watch->view.content == watch->requested_content) {
        run->edit_is_undone = takes_from_request(&watch->view, snapshot);
        run->undone_at = watch->ctx->place;
    }
    return watch->before_edit && shorten(snapshot->content) == watch->before_edit &&
           !run->last_call && report_undone_edit(watch->ctx, NULL);
}

/* With this tool of CopilotKit's, the model itself says what the whole state is to be. */
static bool is_dictated(const struct state_watch *watch) {
    const struct item *call = watch->run.last_call;
    return call && call->opened_at > watch->run.hints.last_snapshot_at &&
           call->traits.values[0] == fingerprint_text(watch->ctx, SLICE("AGUISendStateSnapshot"));
}

static void on_snapshot(struct state_watch *watch, struct jvalue state) {
    struct context *ctx = watch->ctx;
    struct state_run *run = &watch->run;
    struct state_view view = state_view_of(ctx, state, VIEW_OF_SNAPSHOT, &watch->view);
    if (!state_view_is_known(&view)) {
        run_out_of_memory(watch);
        return;
    }
    count_calls(watch);
    run->hints.follows_other_call =
        run->call_at_snapshot && run->call_at_snapshot != run->last_call;
    run->call_at_snapshot = run->last_call;
    bool replaces =
        state_view_is_known(&watch->view) && (run->snapshots || !watch->request_is_moot);
    if (is_judging(watch)) {
        run->has_reported = predictions_on_snapshot(&watch->predictions, &view) ||
                            judge_edit(watch, &view) ||
                            (replaces && !is_dictated(watch) &&
                             judge_erasure(ctx, &watch->view, &view, run->hints));
    }
    bool is_return = was_seen(run, view.shown);
    struct state_view before = watch->view;
    watch->view = (struct state_view){0};
    move_on(watch, view, state);
    if (replaces && is_judging(watch) && view.shown != before.shown) {
        losses_note(&watch->losses, &before, &view, is_return);
    }
    state_view_fini(&before);
    watch->allowance += ALLOWANCE_PER_BYTE * (uint64_t)state.size;
    run->hints.last_snapshot_at = ctx->place.index;
    run->snapshots++;
}

static void on_delta(struct state_watch *watch, struct jvalue steps) {
    if (!document_is_known(&watch->state->document)) {
        for (size_t i = 0; i < COUNT_OF(state_rules); i++) {
            skip_rule_like(watch->ctx, RULE_AGUI302, state_rules[i]);
        }
        forget_state(watch);
        return;
    }
    watch->is_patched = true;
    watch->allowance += ALLOWANCE_PER_BYTE * (uint64_t)steps.size;
    bool matters = !watch->has_changed || (watch->losses.list.size && is_judging(watch));
    if (matters && !catch_up(watch, false)) {
        losses_miss_state(&watch->losses);
        watch->has_changed = true;
    }
}

static void on_prediction(struct state_watch *watch, struct jvalue declared) {
    catch_up(watch, false);
    if (state_view_is_known(&watch->view) && !state_view_root(&watch->view)->omits_children) {
        predictions_add(&watch->predictions, declared, &watch->view);
        watch->items->calls->on_arguments = on_arguments;
        watch->items->calls->watcher = watch;
    }
}

static void forget_run(struct state_watch *watch) {
    losses_clear(&watch->losses);
    predictions_clear(&watch->predictions);
    watch->run = (struct state_run){0};
    watch->before_edit = 0;
    watch->request_is_moot = watch->has_ended_run = true;
}

static void end_run(struct state_watch *watch, bool was_cut) {
    if (watch->predictions.list.size) {
        skip_rule_like(watch->ctx, RULE_AGUI204, RULE_AGUI2011);
    }
    bool matters = watch->thread->has_turn || watch->losses.list.size || watch->run.edit_is_undone;
    bool is_known = matters && catch_up(watch, !watch->has_ended_run);
    if (is_known && !was_cut && is_judging(watch) &&
        !(watch->run.edit_is_undone && report_undone_edit(watch->ctx, &watch->run.undone_at))) {
        losses_judge_last(&watch->losses);
    }
    /* A value that the frontend predicted would pass for the user's edit. */
    is_known &= !predictions_are_pending(&watch->predictions);
    watch->thread->notes.state = is_known ? note_of(watch->view.content, watch->requested_content)
                                          : watch->ctx->skips.reasons[RULE_AGUI302];
    forget_run(watch);
}

void state_watch_on_event(struct state_watch *watch, const struct event *event) {
    if (!watch->run.is_open) {
        begin_run(watch);
    }
    switch (event->type) {
    case EVENT_STATE_DELTA:
        on_delta(watch, event_field(event, FIELD_DELTA));
        break;
    case EVENT_STATE_SNAPSHOT:
        if (jvalue_exists(event_field(event, FIELD_SNAPSHOT))) {
            on_snapshot(watch, event_field(event, FIELD_SNAPSHOT));
        }
        break;
    case EVENT_TOOL_CALL_RESULT:
        count_calls(watch);
        watch->run.waiting_calls -= watch->run.waiting_calls > 0;
        break;
    case EVENT_CUSTOM:
        if (jvalue_is(event_field(event, FIELD_NAME), "PredictState")) {
            on_prediction(watch, event_field(event, FIELD_VALUE));
        }
        break;
    case EVENT_RUN_FINISHED:
    case EVENT_RUN_ERROR:
        end_run(watch, event->type == EVENT_RUN_ERROR ||
                           outcome_named_by(event) == AGUI_OUTCOME_CANCELLED);
        break;
    default:
        break;
    }
}

void state_watch_on_unread_event(struct state_watch *watch, enum event_type type) {
    if (type == EVENT_STATE_SNAPSHOT || type == EVENT_STATE_DELTA || type == EVENT_UNKNOWN) {
        forget_state(watch);
    }
    /* It may have been the result that a prediction waits for. */
    if (type != EVENT_RAW && type != EVENT_CUSTOM) {
        predictions_clear(&watch->predictions);
    }
}

void state_watch_fini(struct state_watch *watch) {
    state_view_fini(&watch->view);
    forget_run(watch);
}
