/* The conversation for people. Each line of a peer's text stands behind a bar, so that none can
 * pass for a heading or a finding. */
#include "core/findings/findings.h"
#include "core/json/scan.h"
#include "core/report/contents.h"
#include "core/report/conversation.h"
#include "core/report/surfaces.h"

#include <inttypes.h>
#include <stdlib.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define YELLOW "\033[33m"
#define RESET "\033[0m"

struct view {
    struct writer *out;
    const struct chat *chat;
    struct placed_list placed;
    struct renderer *renderer;
    const char *indent; /* of the surface that is being drawn */
};

static void paint(struct writer *out, const char *color) {
    put(out, out->color ? color : "");
}

static void put_painted(struct writer *out, const char *color, const char *text) {
    paint(out, color);
    put(out, text);
    paint(out, RESET);
}

/* put_visible() for text that may hold NUL. */
static void put_visible_slice(struct writer *out, struct slice text) {
    struct writer copy = writer_new(false);
    while (text.data) {
        buffer_clear(&copy.text);
        buffer_append(&copy.text, slice_split(&text, '\0'));
        if (!buffer_append(&copy.text, SLICE("\0"))) {
            break;
        }
        put_visible(out, copy.text.data);
        put(out, text.data ? "\\x00" : "");
    }
    writer_discard(&copy, out);
}

static void put_lines(struct writer *out, const char *indent, struct slice text) {
    while (text.size) {
        struct slice line = slice_split(&text, '\n');
        line.size -= text.data && slice_ends_with(line, SLICE("\r"));
        put(out, indent);
        put_painted(out, DIM, line.size ? "│ " : "│");
        while (line.data) {
            put_visible_slice(out, slice_split(&line, '\t'));
            put(out, line.data ? "    " : "\n");
        }
    }
}

/* A string as its text, and any other value as JSON. */
static void put_block(struct writer *out, const char *indent, struct jvalue value) {
    struct writer block = writer_new(false);
    if (value.kind == J_STRING) {
        jvalue_append_text(value, &block.text);
    } else if (jvalue_exists(value)) {
        put_laid_out(&block, jvalue_source(value), 0, MOST_OPEN_LEVELS);
    }
    put_lines(out, indent, buffer_slice(&block.text));
    writer_discard(&block, out);
}

/* Writes nothing unless the value is a string. */
static void put_label(struct writer *out, const char *before, struct jvalue string) {
    struct writer text = writer_new(false);
    if (jvalue_append_text(string, &text.text)) {
        put(out, before);
        put_visible_slice(out, buffer_slice(&text.text));
    }
    writer_discard(&text, out);
}

static void put_attachment(struct writer *out, struct jvalue part) {
    struct jvalue source = jvalue_get(part, "source");
    bool is_retired = !jvalue_exists(source);
    struct jvalue value = jvalue_get(is_retired ? part : source, is_retired ? "data" : "value");
    put_label(out, "  + ", jvalue_get(part, "type"));
    put_label(out, " ", jvalue_get(is_retired ? part : jvalue_get(part, "metadata"), "filename"));
    put_label(out, ", ", jvalue_get(is_retired ? part : source, "mimeType"));
    if (value.kind == J_STRING && (is_retired || jvalue_is(jvalue_get(source, "type"), "data"))) {
        putf(out, ", about %zu bytes", jvalue_inside(value).size * 3 / 4);
    } else if (value.kind == J_STRING) {
        putf(out, ", at %s", jvalue_show(value).text);
    }
    put(out, "\n");
}

static void put_content(struct writer *out, enum role role, struct jvalue content) {
    if (content.kind != J_ARRAY || role == ROLE_ACTIVITY) {
        put_block(out, "  ", content.kind == J_NULL ? NO_JVALUE : content);
        return;
    }
    for (struct jwalk part = jwalk_items(content); jwalk_next(&part);) {
        struct jvalue type = jvalue_get(part.value, "type");
        if (type.kind != J_STRING) {
            put_block(out, "  ", part.value);
        } else if (jvalue_is(type, "text")) {
            put_block(out, "  ", jvalue_get(part.value, "text"));
        } else {
            put_attachment(out, part.value);
        }
    }
}

static void put_placed(struct writer *out, struct placed_list findings, const char *indent) {
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].is_shown) {
            continue;
        }
        struct writer finding = writer_new(out->color);
        struct diagnostic diagnostic = diagnostic_of(findings.items[i].finding, NULL);
        write_finding_text(&finding, &diagnostic);
        for (struct slice lines = buffer_slice(&finding.text); lines.size;) {
            put(out, indent);
            buffer_append(&out->text, slice_split(&lines, '\n'));
            put(out, "\n");
        }
        writer_discard(&finding, out);
    }
}

static void put_findings(const struct view *view, const void *under, const char *indent) {
    put_placed(view->out, placed_under(view->placed, under), indent);
}

static void put_on_one_line(struct writer *out, struct slice text) {
    while (text.data) {
        put_visible_slice(out, slice_split(&text, '\n'));
        put(out, text.data ? "\\n" : "");
    }
}

static void put_row_value(struct writer *out, const struct row_value *value) {
    put(out, "  ");
    put_visible(out, value->name);
    put(out, value->is_quoted ? ": \"" : ": ");
    if (value->is_quoted || value->text[0]) {
        put_on_one_line(out, slice_of(value->text));
    } else {
        put_painted(out, value->is_blank ? YELLOW : DIM, value->is_blank ? "nothing" : "unknown");
    }
    put(out, value->is_quoted ? "\"" : "");
    if (value->is_bound) {
        paint(out, DIM);
        put(out, " ← ");
        put_visible(out, value->path);
        paint(out, RESET);
    }
}

static void put_row(void *context, const struct row *row, struct placed_list findings) {
    const struct view *view = context;
    struct writer *out = view->out;
    put(out, view->indent);
    if (row->depth) {
        put_painted(out, DIM, "│ ");
        putf(out, "%*s", 2 * ((int)row->depth - 1), "");
    }
    paint(out, BOLD);
    put_visible(out, row->depth ? row->type : "surface");
    paint(out, RESET);
    put(out, !row->depth || row->type[0] ? " " : "");
    paint(out, DIM);
    put_visible(out, row->id);
    paint(out, RESET);
    for (size_t i = 0; i < row->value_count; i++) {
        put_row_value(out, &row->values[i]);
    }
    if (row->values_left_out) {
        putf(out, "  and %zu more", row->values_left_out);
    }
    if (row->note || row->is_repeat) {
        putf(out, "%s(%s%s%s)", row->id[0] ? "  " : "", row->note ? row->note : "",
             row->note && row->is_repeat ? ", " : "", row->is_repeat ? "as above" : "");
    }
    put(out, "\n");
    put_placed(out, findings, view->indent);
}

static struct drawing put_surfaces(const struct view *view, const void *under, const char *indent) {
    struct view inner = *view;
    inner.indent = indent;
    return surfaces_draw(view->renderer, placed_under(view->placed, under), put_row, &inner);
}

/* Draws what the renderer has taken. Returns whether that stands for all that it was given. */
static bool put_outlines(const struct view *view, const void *under, const char *indent) {
    struct writer *out = view->out;
    struct drawing drawing = put_surfaces(view, under, indent);
    if (drawing.has_surfaces && (drawing.is_cut || jvalue_exists(drawing.left_out))) {
        put(out, indent);
        put_painted(out, BOLD, drawing.is_cut ? "as sent" : "not drawn");
        put(out, "\n");
    }
    if (!drawing.has_surfaces || drawing.is_cut) {
        return false;
    }
    for (struct jwalk walk = jwalk_items(drawing.left_out); jwalk_next(&walk);) {
        put_block(out, indent, walk.value);
    }
    return true;
}

static void put_calls(const struct view *view, const struct chat_message *holder,
                      struct jvalue calls) {
    const struct chat_call *call = STAILQ_FIRST(&holder->calls);
    for (struct jwalk walk = jwalk_items(calls); call && jwalk_next(&walk);
         call = STAILQ_NEXT(call, link)) {
        struct jvalue function = jvalue_get(walk.value, "function");
        put_painted(view->out, BOLD, "  calls");
        put_label(view->out, " ", jvalue_get(function, "name"));
        paint(view->out, DIM);
        put_label(view->out, "  ", jvalue_get(walk.value, "id"));
        put(view->out, call->id->result ? "" : ", no result");
        paint(view->out, RESET);
        put(view->out, "\n");
        struct jvalue arguments = jvalue_get(function, "arguments");
        renderer_take_call(view->renderer, jvalue_get(function, "name"), arguments);
        if (!put_outlines(view, call, "    ")) {
            put_block(view->out, "    ", arguments);
        }
        put_findings(view, call, "    ");
    }
}

static void put_message(const struct view *view, const struct chat_message *message) {
    enum { ID, NAME, TYPE, ANSWERS, SUBAGENT, SECRET, CONTENT, ERROR, CALLS };
    static const char *const names[] = {"id",         "name",          "activityType",
                                        "toolCallId", "subagentRunId", "encryptedValue",
                                        "content",    "error",         "toolCalls"};
    struct writer *out = view->out;
    struct writer json = writer_new(false);
    struct jvalue found[COUNT_OF(names)];
    write_held_message(message, &json.text);
    struct jvalue held = scan_json(buffer_slice(&json.text), SCAN_MAX_DEPTH).value;
    jvalue_pick(held, COUNT_OF(names), names, found);
    put_painted(out, BOLD, role_names[message->role]);
    put_label(out, " ", found[message->role == ROLE_ACTIVITY ? TYPE : NAME]);
    paint(out, DIM);
    put_label(out, "  ", found[ID]);
    put_label(out, ", result of ", found[ANSWERS]);
    put_label(out, ", by subagent ", found[SUBAGENT]);
    put(out, found[SECRET].kind == J_STRING ? ", with an encrypted value" : "");
    paint(out, RESET);
    put(out, "\n");
    size_t heading_end = out->text.size;
    surfaces_take_message(view->renderer, message->role, held);
    if (!put_outlines(view, message, "  ")) {
        put_content(out, message->role, found[CONTENT]);
    }
    if (found[ERROR].kind == J_STRING) {
        put_painted(out, BOLD, "  error");
        put(out, "\n");
        put_block(out, "    ", found[ERROR]);
    }
    put_calls(view, message, found[CALLS]);
    if (out->text.size == heading_end) {
        put_painted(out, DIM, "  (empty)");
        put(out, "\n");
    }
    put_findings(view, message, "  ");
    put(out, "\n");
    writer_discard(&json, out);
}

static void put_stop(const struct view *view) {
    struct writer *out = view->out;
    int64_t event = view->chat->ctx->findings.stopped_at;
    paint(out, RED);
    if (event == NO_EVENT) {
        put(out, "── The client fails the run here.");
    } else {
        putf(out, "── The client fails the run at event %" PRId64 ", and applies no more.", event);
    }
    paint(out, RESET);
    put(out, "\n");
    put_findings(view, view->chat, "  ");
    put(out, "\n");
}

static void put_state(struct writer *out, const struct chat *chat) {
    struct writer json = writer_new(false);
    struct writer lines = writer_new(false);
    write_held_state(chat, &json.text);
    put_laid_out(&lines, buffer_slice(&json.text), 0, MOST_OPEN_LEVELS);
    put_painted(out, BOLD, "State");
    put(out, "\n");
    put_lines(out, "  ", buffer_slice(&lines.text));
    writer_discard(&json, out);
    writer_discard(&lines, out);
}

static void put_other_findings(const struct view *view) {
    uint64_t unlisted = count_findings(view->chat->ctx) - view->placed.count;
    struct placed_list others = placed_under(view->placed, NULL);
    size_t shown = 0;
    while (shown < others.count && others.items[shown].is_shown) {
        shown++;
    }
    if (unlisted || shown < others.count) {
        put(view->out, "\n");
        put_painted(view->out, BOLD, "Other findings");
        put(view->out, "\n");
        put_findings(view, NULL, "  ");
    }
    if (unlisted) {
        putf(view->out, "  … and %" PRIu64 " more, past max-findings\n", unlisted);
    }
}

static void put_chat(const struct view *view) {
    const struct chat *chat = view->chat;
    put(view->out, TAILQ_EMPTY(&chat->messages) ? "No messages.\n\n" : "");
    for (const struct chat_message *message = TAILQ_FIRST(&chat->messages); message;
         message = TAILQ_NEXT(message, link)) {
        put_message(view, message);
    }
    if (chat->ctx->findings.client_stopped) {
        put_stop(view);
    }
    put_state(view->out, chat);
}

void write_conversation_text(struct writer *out, const struct chat *chat,
                             const struct a2ui_rules *a2ui) {
    struct view view = {out, chat, place_findings(chat), renderer_new(a2ui), ""};
    if (view.placed.items && view.renderer) {
        /* A bare stream has surfaces in place of a chat. */
        if (!put_surfaces(&view, NULL, "").has_surfaces) {
            put_chat(&view);
        }
        put_other_findings(&view);
    } else {
        out->text.status = BUFFER_NO_MEMORY;
    }
    renderer_free(view.renderer);
    free(view.placed.items);
}
