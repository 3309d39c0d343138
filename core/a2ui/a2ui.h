/* A2UI, as the rest of the core sees it: each call says what the exchange has just shown.
 * Nothing is allocated until one of them meets A2UI. Arguments are borrowed for the call. */
#pragma once

#include "core/validator.h"

/* bare.c: streams of A2UI messages with no AG-UI around them. */
/* Whether a first payload begins one. Unless it is `expected`, a version alone proves nothing. */
bool a2ui_begins_bare_stream(const struct event *first, struct slice text, bool expected);
void a2ui_on_bare_payload(agui_validator *v, const struct scan_result *scan, struct slice text);

/* history.c: what earlier turns say of surfaces, and the client of its catalog. */
void a2ui_on_request(agui_validator *v, struct jvalue messages, struct jvalue context,
                     struct jvalue forwarded_props);
void a2ui_on_history(agui_validator *v, struct jvalue messages);

/* tools.c */
void a2ui_on_call_start(agui_validator *v, struct item *call, struct jvalue name);
/* For a call with `run.render` set. `arguments` is the scan of its joined deltas. */
void a2ui_on_arguments(agui_validator *v, const struct item *call,
                       const struct scan_result *arguments);
void a2ui_on_result(agui_validator *v, struct jvalue content);

/* activities.c: after the core has applied the event to the message, or failed to. */
void a2ui_on_activity_snapshot(agui_validator *v, const struct event *event);
void a2ui_on_activity_delta(agui_validator *v, const struct event *event,
                            const struct message *message);

/* a2ui.c */
enum a2ui_end { A2UI_FINISHED, A2UI_CUT_OFF, A2UI_ABANDONED };
/* The end of a run or of the stream. It does nothing if nothing came since the last. */
void a2ui_on_end(agui_validator *v, enum a2ui_end end);
/* A limit kept us from reading a list of messages, which may have made any surface. */
void a2ui_on_missed_list(agui_validator *v, enum skip_reason reason);
void a2ui_free(agui_validator *v);
