/* Text is kept only where a rule needs it: a call's arguments until they prove to be JSON, and
 * what streams under an id that the request already holds. */
#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"

struct history_text history_text_of(agui_validator *v, struct jvalue string) {
    struct slice text = text_of(v, string);
    return (struct history_text){fingerprint_text(v, text), text.size};
}

void content_discard(agui_validator *v, struct item *item) {
    v->stream.argument_bytes -= item->text.size;
    buffer_fini(&item->text);
    item->part_start = 0;
    item->run.arguments_held = false;
}

void content_begin_part(agui_validator *v, struct item *item) {
    if (item->run.arguments_lost) {
        content_discard(v, item);
    }
    item->part_start = item->text.size;
}

void content_append(agui_validator *v, struct item *item, struct jvalue delta) {
    if (item->run.arguments_lost || delta.kind != J_STRING) {
        return;
    }
    size_t before = item->text.size;
    size_t others = v->stream.argument_bytes - before;
    item->text.limit = limit_of(v, AGUI_LIMIT_ARGUMENT_BYTES) - others;
    bool kept = jvalue_append_text(delta, &item->text);
    v->stream.argument_bytes = others + item->text.size;
    /* Half a surrogate pair takes more room than it will once it is whole. */
    enum { SURROGATE_BYTES = 3 };
    bool outgrew_history = item->message && item->text.size > item->history.size + SURROGATE_BYTES;
    if (!kept) {
        enum skip_reason reason =
            item->text.status == BUFFER_FULL ? SKIP_ARGUMENT_SIZE : SKIP_NO_MEMORY;
        skip_rule(v, reason, item->message ? RULE_AGUI1103 : RULE_AGUI204);
        if (item->run.render) {
            a2ui_on_missed_list(v, reason);
        }
    }
    if (!kept || outgrew_history) {
        item->run.arguments_lost = true;
        content_discard(v, item);
    }
}

static void judge_repeated_history(agui_validator *v, struct item *item, struct slice streamed) {
    if (streamed.size == 0 || streamed.size != item->history.size ||
        fingerprint_text(v, streamed) != item->history.hash) {
        return;
    }
    report(v, item->message ? CHECK_HISTORY_TEXT_RESTREAMED : CHECK_HISTORY_CALL_RESTREAMED,
           related_to(item->opened_at, here(v, NULL)),
           "%s %s streams the %s that the request already holds, which doubles %s; send history "
           "only in a MESSAGES_SNAPSHOT",
           item_kinds[item->entry.space].noun, show(item->entry.key).text,
           item->message ? "text" : "arguments", item->message ? "it" : "them");
}

static bool missed_a_piece(const agui_validator *v, const struct item *call) {
    return call->run.arguments_lost || v->stream.arguments_lost_at > call->opened_at + 1 ||
           (call->run.chunked && v->stream.call_chunks_lost_at > call->opened_at + 1);
}

/* What is too deep for us passes. */
static struct scan_result scan_arguments(agui_validator *v, const struct item *call,
                                         struct slice text) {
    struct scan_result scan = scan_json(text, limit_of(v, AGUI_LIMIT_NESTING));
    if (call->run.render) {
        a2ui_on_arguments(v, call, &scan);
    }
    if (scan.status == SCAN_TOO_DEEP) {
        skip_rule(v, SKIP_NESTING, RULE_AGUI204);
        scan.status = SCAN_OK;
    }
    return scan;
}

static void report_arguments(agui_validator *v, const struct item *call, struct scan_result scan,
                             bool run_was_cut) {
    struct site site = untyped(related_to(call->opened_at, site_at(call->closed_at, NULL)));
    if (scan.status == SCAN_INVALID) {
        report(v, CHECK_ARGS_NOT_JSON, site,
               "the arguments of tool call %s are not JSON from byte %zu on; its deltas must join "
               "into one JSON value, so send only the new part in each",
               show(call->entry.key).text, scan.error_offset);
    } else if (scan.status == SCAN_CUT_SHORT) {
        report(
            v, run_was_cut ? CHECK_ARGS_CUT_SHORT : CHECK_ARGS_NOT_JSON, site,
            "the arguments of tool call %s stop after %zu bytes, before their JSON is complete; %s",
            show(call->entry.key).text, call->text.size,
            run_was_cut ? "the run was cut off, so do not act on the call"
                        : "send the rest before the call ends");
    }
}

/* A reopened call passes if its latest part is JSON, or all parts together. The whole is scanned
 * once, when the run ends, so that many reopenings stay linear. */
static void judge_arguments(agui_validator *v, struct item *call, struct slice part) {
    if (call->run.reopened && slice_trim(part).size == 0) {
        return;
    }
    struct scan_result scan = scan_arguments(v, call, part);
    bool passes = scan.status == SCAN_OK || call->may_continue_earlier;
    if (call->part_start || (!passes && scan.status == SCAN_CUT_SHORT)) {
        /* The text stays even if this part passes: the middle of a whole may be JSON by chance. */
        call->run.arguments_held = !passes;
        return;
    }
    if (!passes) {
        report_arguments(v, call, scan, false);
        call->run.arguments_lost = true;
    }
    content_discard(v, call);
}

void content_judge_closed(agui_validator *v, struct item *item) {
    struct slice part = slice_after(buffer_slice(&item->text), item->part_start);
    judge_repeated_history(v, item, part);
    item->run.arguments_lost |= !item->message && missed_a_piece(v, item);
    if (item->message || item->run.arguments_lost || item->text.size == 0) {
        content_discard(v, item);
    } else {
        judge_arguments(v, item, part);
    }
}

void content_judge_held(agui_validator *v, bool run_was_cut) {
    for (struct item *call = STAILQ_FIRST(&v->open.calls); call;
         call = STAILQ_NEXT(call, call_link)) {
        if (call->run.arguments_held && !call->run.open && !call->run.arguments_lost) {
            struct scan_result scan = scan_arguments(v, call, buffer_slice(&call->text));
            report_arguments(v, call, scan, run_was_cut);
            call->may_continue_earlier = scan.status == SCAN_CUT_SHORT;
        }
        call->run.arguments_held = false;
    }
}
