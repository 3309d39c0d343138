#include "proxy/cmd/mock/answer.h"

#include "proxy/cmd/mock/live_ids.h"
#include "proxy/cmd/mock/runtime_info.h"
#include "proxy/system/terminal.h"

#include <microhttpd.h>
#include <stdlib.h>

enum { LISTED_EXCHANGES = 50 };

static const char *const reasons[] = {
    [FIT_NONE] = "no request of this kind was recorded",
    [FIT_ALL_PLAYED] = "no exchange has this last message, and this thread is past the last one",
    [FIT_NEXT_IN_ORDER] = "the next in order",
    [FIT_LAST_MESSAGE] = "the same last message",
    [FIT_CONVERSATION] = "the same conversation",
};

static void list_exchanges(const struct collection *collection, FILE *out) {
    for (size_t i = 0; i < collection->count && i < LISTED_EXCHANGES; i++) {
        fputs("  ", out);
        terminal_print_safe(out, collection->items[i].name);
        fputs(": ", out);
        question_describe(&collection->items[i].question, out);
        fputc('\n', out);
    }
    if (collection->count > LISTED_EXCHANGES) {
        fprintf(out, "  and %zu more\n", collection->count - LISTED_EXCHANGES);
    }
}

static void answer_not_found(const struct collection *collection, const struct question *live,
                             enum fit fit, struct call *call) {
    snprintf(call->note, sizeof call->note, "nothing fits: %s", reasons[fit]);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        fprintf(out, "Nothing fits: %s.\n\nAsked:\n  ", reasons[fit]);
        question_describe(live, out);
        fputs("\n\nRecorded:\n", out);
        list_exchanges(collection, out);
    }
    if (out && fclose(out) == 0) {
        script_with_text(call->script, MHD_HTTP_NOT_FOUND, (struct slice){text, size});
    } else {
        call->script->has_failed = true;
    }
    free(text);
}

static void answer_question(struct answerer *answerer, const struct question *live,
                            struct slice run_id, struct call *call) {
    struct thread_runs earlier;
    struct match match =
        threads_advance(&answerer->threads, &answerer->collection, live, run_id, &earlier);
    if (match.recorded) {
        snprintf(call->note, sizeof call->note, "%.600s: %s", match.recorded->name,
                 reasons[match.fit]);
        script_with_live_ids(call->script, match.recorded, live, &earlier);
    } else if (runtime_info_answer(&answerer->collection, live, call->script)) {
        snprintf(call->note, sizeof call->note, "CopilotKit's list of agents, made from the runs");
    } else {
        answer_not_found(&answerer->collection, live, match.fit, call);
    }
}

void answer_from_collection(void *user, struct call *call) {
    struct question live = question_read(call->method, call->path, call->body);
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    size_t thread_id_size = jvalue_text(live.thread_id, &scratch).size;
    struct slice run_id = jvalue_text(live.run_id, &scratch);
    if (thread_id_size > MAX_ID_BYTES || run_id.size > MAX_ID_BYTES) {
        call_refuse(call, MHD_HTTP_BAD_REQUEST,
                    "this agent takes a threadId and a runId of up to %d bytes", MAX_ID_BYTES);
    } else {
        answer_question(user, &live, run_id, call);
    }
    buffer_fini(&scratch);
}
