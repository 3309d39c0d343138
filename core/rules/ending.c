/* The end of the stream. What is still open then is named, but not judged. */
#include "core/feature_matrix.h"
#include "core/rules/rules.h"

#include <stdio.h>

static const char UTF16_ADVICE[] =
    "the stream is UTF-16, in which clients find no event; encode it as UTF-8";

static void judge_cut_frame(agui_validator *v, bool tail_was_event) {
    v->body.framing_reported = true;
    if (tail_was_event) {
        report(v, CHECK_LAST_FRAME_UNTERMINATED,
               info_if(v->source == AGUI_SOURCE_RECORDING, no_event(NULL)),
               "the last frame has no blank line after it, so standard SSE parsers lose it; end "
               "every frame with two LF");
    } else if (v->body.framer.has_utf16_bom) {
        report(v, CHECK_FRAME_CUT, no_event(NULL), "%s", UTF16_ADVICE);
    } else {
        report(
            v, CHECK_FRAME_CUT, no_event(NULL),
            "the body ends in the middle of a frame; finish writing before closing the response");
    }
}

static void judge_drop(agui_validator *v, bool connection_broke) {
    const char *what =
        connection_broke ? "the agent's connection broke" : "the body ends inside a protobuf frame";
    v->body.truncated = true;
    if (v->run.phase == RUN_OPEN) {
        report(v, CHECK_DROPPED_IN_RUN, no_event(NULL),
               "%s with the run still open; catch the failure, send RUN_ERROR and end the response",
               what);
    } else {
        report(v, CHECK_DROPPED_OUTSIDE_RUN, no_event(NULL),
               "%s %s, which fails the client all the same; end the response properly", what,
               v->run.phase == RUN_NONE ? "before any run began" : "after the run had ended");
    }
}

struct open_list {
    char text[ITEM_KINDS * (sizeof(struct shown) + 32)];
};

static void name_open(struct open_list *list, const char *noun, const struct entry *id) {
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s %s",
             used ? ", " : ", and so left open ", noun, show(id->key).text);
}

static struct open_list list_open_things(const agui_validator *v) {
    struct open_list list = {""};
    for (size_t kind = 0; kind < ITEM_KINDS && !v->skips.ids_lost; kind++) {
        const struct item *item = TAILQ_FIRST(&v->open.items[kind]);
        if (item) {
            name_open(&list, item_kinds[kind].noun, &item->entry);
        }
    }
    if (!TAILQ_EMPTY(&v->open.steps) && !v->skips.ids_lost) {
        name_open(&list, "step", &TAILQ_FIRST(&v->open.steps)->entry);
    }
    if (!TAILQ_EMPTY(&v->open.subagents) && !v->skips.ids_lost) {
        name_open(&list, "subagent", &TAILQ_FIRST(&v->open.subagents)->entry);
    }
    return list;
}

static void judge_missing_terminal(agui_validator *v) {
    if (v->run.phase == RUN_OPEN) {
        v->body.truncated |= !v->skips.order_lost;
        report(v, CHECK_RUN_NOT_TERMINATED, related_to(v->run.started_at, no_event(NULL)),
               "the stream ended with no RUN_FINISHED or RUN_ERROR%s; send one of them on every "
               "path, aborts included",
               list_open_things(v).text);
    } else if (v->summary.events == 0 && !v->summary.replay && !v->body.framing_reported) {
        report(v, CHECK_STREAM_EMPTY, no_event(NULL), "%s",
               v->body.framer.has_utf16_bom
                   ? UTF16_ADVICE
                   : "the stream ended with no event at all; send RUN_STARTED and a terminal "
                     "event, or refuse with an error status");
    }
}

static void judge_requested_run(agui_validator *v) {
    findings_release(v, &v->findings.doubted);
    if (v->run.maybe_history && !v->stream.requested_run_seen && !v->stream.echo_reported) {
        report(v, CHECK_IDS_NOT_ECHOED, site_at(v->stream.last_run_start, "/runId"),
               "no run has the request's runId (the last is %s); echo it in RUN_STARTED",
               show(slice_of(v->summary.run_id)).text);
    }
}

static void judge_omissions(agui_validator *v, bool agent_had_its_chance) {
    if (v->stream.has_typed_event && !v->stream.has_timestamp) {
        report(v, CHECK_NO_TIMESTAMPS, no_event(NULL),
               "no event has a timestamp; add one in epoch milliseconds to make delays traceable");
    }
    unsigned unused = v->config->declared_features & ~v->features;
    if (agent_had_its_chance && (unused & FEATURE_BIT(FEATURE_SHARED_STATE))) {
        report(v, CHECK_SHARED_STATE_UNUSED, no_event(NULL),
               "the feature shared-state is declared, but no state event came; send a "
               "STATE_SNAPSHOT, or drop the declaration");
    }
}

void judge_ending(agui_validator *v, agui_ending ending, enum frame_tail tail,
                  bool tail_was_event) {
    bool is_protobuf = v->body.framer.framing == FRAMING_PROTOBUF;
    bool abandoned = ending == AGUI_ENDING_ABANDONED;
    bool broke = !abandoned && ending != AGUI_ENDING_COMPLETE;
    bool dropped =
        v->source != AGUI_SOURCE_RECORDING && (broke || (is_protobuf && tail == TAIL_CUT));
    if (dropped) {
        judge_drop(v, broke);
    } else if (!is_protobuf && (tail == TAIL_CUT || tail == TAIL_OPEN_DATA)) {
        judge_cut_frame(v, tail_was_event);
    }
    if (v->body.framer.framing == FRAMING_SSE && v->body.framer.sse.saw_cr &&
        !v->body.joined_frames_seen) {
        report(v, CHECK_CR_ELSEWHERE, no_event(NULL),
               "some lines end in CR or CRLF; end every line with LF alone");
    }
    if (!abandoned && !dropped) {
        timing_judge_complete_body(v);
    }
    if (!abandoned) {
        content_judge_held(v, true);
        if (!dropped || (v->config->profile == PROFILE_0X && v->run.phase == RUN_OPEN)) {
            judge_missing_terminal(v);
        }
        judge_requested_run(v);
    }
    judge_omissions(v, !abandoned && (v->summary.events || !v->summary.replay));
}
