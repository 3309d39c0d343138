/* What the two carriers of A2UI in a run, tool calls and activities, offer the rest of A2UI. */
#pragma once

#include "core/a2ui/list.h"

/* tools.c */
#define OPERATIONS_KEY "a2ui_operations"
/* The JSON in a tool result's content, which may live in `storage`. Absent if it cannot be A2UI. */
struct jvalue result_parse(struct a2ui_rules *rules, struct jvalue content,
                           struct buffer storage[2]);
/* The list in that JSON. Absent if there is none. */
struct jvalue result_operations(struct jvalue result);
void attempts_release(struct a2ui *a2ui, bool retry_was_possible);
void attempts_free(struct a2ui *a2ui);

/* activities.c */
#define ACTIVITY_TYPE "a2ui-surface"
/* The list in an activity's content. Absent if there is none. */
struct jvalue activity_operations(struct jvalue content);
/* Takes note of an activity in history, which a delta may go on from. Returns its list. */
struct jvalue activity_remember(struct a2ui *a2ui, struct jvalue id, struct jvalue content);
void activities_end(struct a2ui *a2ui, bool finished);
void activities_free(struct a2ui *a2ui);
