/* The end of the stream. What is still open then is named, and only under 0.x judged too. */
#include "core/dispatch/dispatch.h"

#include <stdio.h>

struct open_list {
    char text[ITEM_KINDS * (sizeof(struct shown) + 32)];
};

static void name_open(struct open_list *list, const char *noun, const struct entry *id) {
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s %s",
             used ? ", " : ", and so left open ", noun, show(id->key).text);
}

static struct open_list list_open_things(const struct groups *groups) {
    struct open_list list = {""};
    if (is_lost(groups->ctx, NEED_IDS)) {
        return list;
    }
    for (size_t kind = 0; kind < ITEM_KINDS; kind++) {
        const struct item *item = TAILQ_FIRST(&groups->items.open[kind]);
        if (item) {
            name_open(&list, item_kinds[kind].noun, &item->entry);
        }
    }
    if (!TAILQ_EMPTY(&groups->steps.open)) {
        name_open(&list, "step", &TAILQ_FIRST(&groups->steps.open)->entry);
    }
    if (!TAILQ_EMPTY(&groups->subagents.active)) {
        name_open(&list, "subagent", &TAILQ_FIRST(&groups->subagents.active)->entry);
    }
    return list;
}

/* The end stands for a RUN_FINISHED that has no index. */
static void judge_open_run_as_0x(struct groups *groups) {
    struct place last_event = groups->ctx->place;
    groups->ctx->place = (struct place){.index = NO_EVENT};
    chunks_close_all(&groups->chunks);
    judge_missing_terminal(&groups->runs, "");
    judge_all_left_open(groups);
    groups->ctx->place = last_event;
}

bool judge_ending(struct groups *groups, agui_ending ending, enum frame_tail tail) {
    const struct framer *framer = groups->framer;
    bool abandoned = ending == AGUI_ENDING_ABANDONED;
    bool broke = !abandoned && ending != AGUI_ENDING_COMPLETE;
    bool dropped = groups->ctx->source != AGUI_SOURCE_RECORDING &&
                   (broke || (framer->framing == FRAMING_PROTOBUF && tail == TAIL_CUT));
    bool left_run_open = !abandoned && groups->runs.current.phase == RUN_OPEN;
    symptoms_on_ending(&groups->symptoms, ending);
    if (dropped) {
        judge_drop(&groups->runs, broke);
    }
    if (!dropped || !is_0x(groups->ctx)) {
        judge_last_frame(groups->ctx, framer, tail);
    }
    judge_line_endings(groups->ctx, framer);
    if (!abandoned && !dropped) {
        timing_judge_complete_body(&groups->timing);
    }
    if (!abandoned) {
        content_judge_unfinished(&groups->content, true);
        if (left_run_open && is_0x(groups->ctx)) {
            judge_open_run_as_0x(groups);
        } else if (left_run_open && !dropped) {
            judge_missing_terminal(&groups->runs, list_open_things(groups).text);
        } else if (!dropped) {
            judge_empty_body(groups->ctx, framer);
        }
        judge_requested_run(&groups->runs);
    }
    judge_omissions(&groups->hygiene,
                    !abandoned && (groups->ctx->summary.events || !groups->ctx->summary.replay));
    return dropped || (left_run_open && !is_lost(groups->ctx, NEED_RUN_ORDER));
}
