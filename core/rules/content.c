#include "core/rules/content.h"

void content_discard(struct content *content, struct item *item) {
    content->held_bytes -= item->text.size;
    buffer_fini(&item->text);
    item->part_start = 0;
    item->run.text = item->run.text == TEXT_LOST ? TEXT_LOST : TEXT_GATHERING;
}

void content_begin_part(struct content *content, struct item *item) {
    if (item->run.text == TEXT_LOST) {
        content_discard(content, item);
    }
    item->part_start = item->text.size;
}

void content_append(struct content *content, struct item *item, struct jvalue delta) {
    if (item->run.text == TEXT_LOST || delta.kind != J_STRING) {
        return;
    }
    size_t before = item->text.size;
    size_t others = content->held_bytes - before;
    item->text.limit = limit_of(content->ctx, AGUI_LIMIT_ARGUMENT_BYTES) - others;
    bool kept = jvalue_append_text(delta, &item->text);
    content->held_bytes = others + item->text.size;
    /* Half a surrogate pair takes more room than it will once it is whole. */
    enum { SURROGATE_BYTES = 3 };
    bool outgrew_history = item->message && item->text.size > item->history.size + SURROGATE_BYTES;
    if (!kept) {
        enum skip_reason reason =
            item->text.status == BUFFER_FULL ? SKIP_ARGUMENT_SIZE : SKIP_NO_MEMORY;
        skip_rule(content->ctx, reason, item->message ? RULE_AGUI1103 : RULE_AGUI204);
        if (item->history.size) {
            skip_rule(content->ctx, reason, RULE_AGUI1103);
        }
        if (item->tool && item->tool->required.size) {
            skip_rule(content->ctx, reason, RULE_AGUI2014);
        }
        if (item->run.render) {
            a2ui_on_missed_list(content->calls->a2ui, reason);
        }
    }
    if (!kept || outgrew_history) {
        item->run.text = TEXT_LOST;
        content_discard(content, item);
    }
}

static void judge_repeated_history(struct context *ctx, struct item *item, struct slice streamed) {
    if (streamed.size == 0 || streamed.size != item->history.size ||
        fingerprint_text(ctx, streamed) != item->history.hash) {
        return;
    }
    struct site site = about(item->tool_name, related_to(item->opened_at, here(NULL)));
    if (item->message) {
        report(ctx, CHECK_HISTORY_TEXT_RESTREAMED, site,
               "%s %s streams the text that the request already holds, which doubles it; send "
               "history only in a MESSAGES_SNAPSHOT",
               kind_of(item)->noun, show(item->entry.key).text);
    } else {
        report(ctx, CHECK_HISTORY_CALL_RESTREAMED, site,
               "tool call %s streams the arguments that the request already holds, so the app is "
               "told of the call again; %s",
               show(item->entry.key).text,
               item->has_answer ? "send history only in a MESSAGES_SNAPSHOT"
                                : "to resume it, send only its TOOL_CALL_RESULT");
    }
}

static bool missed_a_piece(const struct content *content, const struct item *call) {
    return content->ctx->payload_lost_at > call->opened_at + 1 ||
           content->arguments_lost_at > call->opened_at + 1 ||
           (call->run.chunked && content->call_chunks_lost_at > call->opened_at + 1);
}

/* Arguments that are too deep to read count as JSON. */
static struct scan_result scan_arguments(struct content *content, struct item *call,
                                         struct slice text) {
    struct scan_result scan = scan_json(text, limit_of(content->ctx, AGUI_LIMIT_NESTING));
    call->run.lacks = NO_JVALUE;
    if (scan.status == SCAN_OK) {
        call_note_arguments(call, scan.value);
    }
    if (scan.status == SCAN_OK && content->calls->on_arguments) {
        content->calls->on_arguments(content->calls->watcher, call, scan.value);
    }
    if (call->run.render) {
        /* Chunks are closed by whatever event comes next, so its type says nothing. */
        struct place end = call->closed_at;
        end.type = call->run.chunked ? NULL : end.type;
        a2ui_on_arguments(content->calls->a2ui, call->run.render, end, &scan);
    }
    if (scan.status == SCAN_TOO_DEEP) {
        skip_rule(content->ctx, SKIP_NESTING, RULE_AGUI204);
        if (call->tool && call->tool->required.size) {
            skip_rule(content->ctx, SKIP_NESTING, RULE_AGUI2014);
        }
        scan.status = SCAN_OK;
    }
    return scan;
}

static void report_arguments(struct context *ctx, const struct item *call, struct scan_result scan,
                             bool run_was_cut) {
    struct site site = about(call->tool_name,
                             untyped(related_to(call->opened_at, site_at(&call->closed_at, NULL))));
    if (scan.status == SCAN_INVALID) {
        report(ctx, CHECK_ARGS_NOT_JSON, site,
               "the arguments of tool call %s are not JSON from byte %zu on; its deltas must join "
               "into one JSON value, so send only the new part in each",
               show(call->entry.key).text, scan.error_offset);
    } else if (scan.status == SCAN_CUT_SHORT) {
        report(
            ctx, run_was_cut ? CHECK_ARGS_CUT_SHORT : CHECK_ARGS_NOT_JSON, site,
            "the arguments of tool call %s stop after %zu bytes, before their JSON is complete; %s",
            show(call->entry.key).text, call->text.size,
            run_was_cut ? "the run was cut off, so do not act on the call"
                        : "send the rest before the call ends");
    }
}

/* A reopened call passes if its latest part is JSON, or all parts together. The whole is scanned
 * once, when the run ends, so that many reopenings stay linear. */
static void judge_arguments(struct content *content, struct item *call, struct slice part) {
    if (call->run.reopened && slice_trim(part).size == 0) {
        return;
    }
    struct scan_result scan = scan_arguments(content, call, part);
    bool passes = scan.status == SCAN_OK || call->may_continue_earlier;
    if (call->part_start || (!passes && scan.status == SCAN_CUT_SHORT && !is_0x(content->ctx))) {
        /* The text stays even if this part passes: the middle of a whole may be JSON by chance. */
        call->run.text = passes ? TEXT_GATHERING : TEXT_UNFINISHED;
        return;
    }
    if (!passes) {
        report_arguments(content->ctx, call, scan, false);
        call->run.text = TEXT_LOST;
    }
    content_discard(content, call);
}

void content_judge_closed(struct content *content, struct item *item) {
    struct slice part = slice_after(buffer_slice(&item->text), item->part_start);
    judge_repeated_history(content->ctx, item, part);
    if (!item->message && missed_a_piece(content, item) && !is_0x(content->ctx)) {
        item->run.text = TEXT_LOST;
    }
    if (!item->message && item->run.text != TEXT_LOST && !item->text.size && !item->run.reopened) {
        call_note_arguments(item, NO_JVALUE);
    }
    if (item->message || item->run.text == TEXT_LOST || item->text.size == 0) {
        content_discard(content, item);
    } else {
        judge_arguments(content, item, part);
    }
}

void content_judge_unfinished(struct content *content, bool run_was_cut) {
    for (struct item *call = STAILQ_FIRST(&content->calls->in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        if (call->run.text == TEXT_UNFINISHED && !call->run.open) {
            struct scan_result scan = scan_arguments(content, call, buffer_slice(&call->text));
            report_arguments(content->ctx, call, scan, run_was_cut);
            call->may_continue_earlier = scan.status == SCAN_CUT_SHORT;
            call->run.text = TEXT_GATHERING;
        }
    }
}
