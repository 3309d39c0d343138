/* A2UI, as the rest of the core sees it: each call says what the exchange has just shown.
 * Nothing is allocated until one of them meets A2UI. Arguments are borrowed for the call. */
#pragma once

#include "core/decode/event.h"
#include "core/findings/findings.h"
#include "core/json/document.h"

#define RENDER_TOOL "render_a2ui"

struct render_attempt;

struct a2ui_rules {
    struct context *ctx;
    struct a2ui *state;          /* owned; NULL until some A2UI is met */
    bool may_have_earlier_turns; /* set it before a2ui_on_request() */
    bool missed_the_request;     /* it may have declared a catalog, or named a surface */
    bool keeps_bare_surfaces;    /* after the stream's end, for drawing.h */
};

/* bare.c: streams of A2UI messages with no AG-UI around them. */
/* Whether a first payload begins one. Unless it is `expected`, a version alone proves nothing. */
bool a2ui_begins_bare_stream(const struct event *first, struct slice text, bool expected);
void a2ui_on_bare_payload(struct a2ui_rules *rules, const struct scan_result *scan,
                          struct slice text);
/* A request that asks for no run may be the client's own messages. */
void a2ui_on_bare_request(struct a2ui_rules *rules, struct jvalue body);

/* history.c: what earlier turns say of surfaces, and the client of its catalog. */
void a2ui_on_request(struct a2ui_rules *rules, struct jvalue messages, struct jvalue context,
                     struct jvalue forwarded_props);
void a2ui_on_history(struct a2ui_rules *rules, struct jvalue messages);

/* tools.c */
/* A call to RENDER_TOOL begins. It sets `*holder`, and clears it when the run ends, so that must
 * stay where it is. `waiting_since` is when the oldest call that awaits a result began, or
 * NO_EVENT. */
void a2ui_on_render_start(struct a2ui_rules *rules, struct render_attempt **holder,
                          int64_t waiting_since);
/* `arguments` is the scan of that call's joined deltas, and `end` is where the call ended. */
void a2ui_on_arguments(struct a2ui_rules *rules, struct render_attempt *attempt, struct place end,
                       const struct scan_result *arguments);
void a2ui_on_result(struct a2ui_rules *rules, struct jvalue content);

/* activities.c: after the event has been applied to the activity, or has failed to. */
void a2ui_on_activity_snapshot(struct a2ui_rules *rules, const struct event *event);
/* `content` is NULL if there is no such activity, and is borrowed until they are cleared.
 * `limit_met` tells whether some activity's content is unknown because of a limit. */
void a2ui_on_activity_delta(struct a2ui_rules *rules, const struct event *event,
                            struct document *content, enum tree_status limit_met);
void a2ui_on_activities_cleared(struct a2ui_rules *rules);

/* state.c */
/* Checking against schemas can cost far more than reading. `argument_bytes` are those held. */
bool a2ui_may_be_slow(const struct a2ui_rules *rules, const struct event *event,
                      size_t argument_bytes);
/* A limit kept us from reading a list of messages, which may have made any surface. */
void a2ui_on_missed_list(struct a2ui_rules *rules, enum skip_reason reason);

/* lifetime.c */
enum a2ui_end { A2UI_FINISHED, A2UI_CUT_OFF, A2UI_ABANDONED };
/* The end of a run or of the stream. It does nothing if nothing came since the last. */
void a2ui_on_end(struct a2ui_rules *rules, enum a2ui_end end);
void a2ui_free(struct a2ui_rules *rules);

/* Gives all memory back if a limit has been passed. Call it after each event, and the request. */
static inline void a2ui_free_if_stopped(struct a2ui_rules *rules) {
    if (rules->state && is_lost(rules->ctx, NEED_SURFACES)) {
        a2ui_free(rules);
    }
}
