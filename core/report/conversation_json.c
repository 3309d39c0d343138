/* The conversation as JSON. It works on text, since jansson refuses values that the client holds.
 */
#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "core/report/conversation.h"

static void put_line_break(struct writer *out, size_t level) {
    put(out, "\n");
    while (level--) {
        put(out, "  ");
    }
}

static void put_string(struct writer *out, struct slice source) {
    const char *written = source.data;
    while (source.size) {
        struct utf8_char next = utf8_read(source);
        const char *at = source.data;
        source = slice_after(source, next.size);
        if (!next.valid || next.code == 0x7F || is_invisible(next.code)) {
            buffer_append(&out->text, slice_between(written, at));
            putf(out, "\\u%04x", (unsigned)next.code);
            written = source.data;
        }
    }
    buffer_append(&out->text, slice_between(written, source.data));
}

void put_laid_out(struct writer *out, struct slice json, size_t level, size_t open_levels) {
    struct scanner scanner = scanner_of(json, 0);
    const char *end = scanner.end;
    for (const char *next, *at = json.data; at && (at = skip_blanks(at, end)) < end; at = next) {
        struct jvalue string = NO_JVALUE;
        next = *at == '"' ? scan_string(&scanner, at, &string) : skip_blanks(at + 1, end);
        bool opens = *at == '{' || *at == '[';
        if (*at == '"') {
            put_string(out, jvalue_source(string));
        } else if (opens && next < end && (*next == '}' || *next == ']')) {
            put(out, *next++ == '}' ? "{}" : "[]");
        } else if (*at == '}' || *at == ']') {
            if (--level < open_levels) {
                put_line_break(out, level);
            }
            buffer_append(&out->text, (struct slice){at, 1});
        } else {
            buffer_append(&out->text, (struct slice){at, 1});
            level += opens;
            if ((opens || *at == ',') && level <= open_levels) {
                put_line_break(out, level);
            } else if (*at == ',' || *at == ':') {
                put(out, " ");
            }
        }
    }
}

static void put_part(struct writer *out, struct writer *part, size_t level) {
    put_laid_out(out, buffer_slice(&part->text), level, MOST_OPEN_LEVELS);
    writer_discard(part, out);
}

void write_conversation_json(struct writer *out, const struct chat *chat) {
    put(out, "{\n  \"messages\": [");
    for (const struct chat_message *message = TAILQ_FIRST(&chat->messages); message;
         message = TAILQ_NEXT(message, link)) {
        struct writer part = writer_new(false);
        write_held_message(message, &part.text);
        put(out, "\n    ");
        put_part(out, &part, 2);
        put(out, TAILQ_NEXT(message, link) ? "," : "\n  ");
    }
    put(out, "],\n  \"state\": ");
    struct writer state = writer_new(false);
    write_held_state(chat, &state.text);
    put_part(out, &state, 1);
    put(out, "\n}\n");
}
