/* The outlines as JSON; docs/show.md has its form. */
#include "core/json/scan.h"
#include "core/json/writer.h"
#include "core/report/contents.h"
#include "core/report/conversation.h"
#include "core/report/surfaces.h"

#include <stdlib.h>

struct listing {
    struct writer text;
    struct jwriter json;
    struct renderer *renderer;
    struct placed_list placed;
    const char *carrier_key; /* NULL in a bare stream */
    struct jvalue carrier_id;
    bool is_surface_open;
};

static void write_text_member(struct jwriter *json, const char *key, const char *text) {
    if (text && *text) {
        jwrite_key(json, slice_of(key));
        jwrite_string(json, slice_of(text));
    }
}

static void write_values(struct jwriter *json, const struct row *row) {
    jwrite_key(json, SLICE("values"));
    jwrite_open(json, '[');
    for (size_t i = 0; i < row->value_count; i++) {
        const struct row_value *value = &row->values[i];
        jwrite_open(json, '{');
        jwrite_key(json, SLICE("name"));
        jwrite_string(json, slice_of(value->name));
        if (value->is_quoted || value->text[0]) {
            jwrite_key(json, value->is_quoted ? SLICE("text") : SLICE("value"));
            jwrite_string(json, slice_of(value->text));
        }
        if (value->is_bound) {
            jwrite_key(json, SLICE("path"));
            jwrite_string(json, slice_of(value->path));
        }
        jwrite_close(json, '}');
    }
    jwrite_close(json, ']');
}

static void write_findings(struct listing *listing, struct placed_list findings) {
    jwrite_key(&listing->json, SLICE("findings"));
    jwrite_open(&listing->json, '[');
    for (size_t i = 0; i < findings.count; i++) {
        struct diagnostic diagnostic = diagnostic_of(findings.items[i].finding, NULL);
        jwrite_literal(&listing->json, "");
        write_finding_json(&listing->text, &diagnostic);
    }
    jwrite_close(&listing->json, ']');
}

static void close_surface(struct listing *listing) {
    if (listing->is_surface_open) {
        jwrite_close(&listing->json, ']');
        jwrite_close(&listing->json, '}');
    }
    listing->is_surface_open = false;
}

static void write_surface(struct listing *listing, const struct row *row,
                          struct placed_list findings) {
    struct jwriter *json = &listing->json;
    close_surface(listing);
    jwrite_open(json, '{');
    jwrite_key(json, SLICE("surfaceId"));
    jwrite_string(json, slice_of(row->id));
    if (listing->carrier_key && listing->carrier_id.kind == J_STRING) {
        jwrite_key(json, slice_of(listing->carrier_key));
        jwrite_literal(json, "");
        buffer_append(&listing->text.text, jvalue_source(listing->carrier_id));
    }
    write_text_member(json, "note", row->note);
    jwrite_key(json, SLICE("unchanged"));
    jwrite_literal(json, row->is_repeat ? "true" : "false");
    write_findings(listing, findings);
    jwrite_key(json, SLICE("rows"));
    jwrite_open(json, '[');
    listing->is_surface_open = true;
}

static void write_row(void *context, const struct row *row, struct placed_list findings) {
    struct listing *listing = context;
    struct jwriter *json = &listing->json;
    if (row->depth == 0) {
        write_surface(listing, row, findings);
        return;
    }
    jwrite_open(json, '{');
    jwrite_key(json, SLICE("depth"));
    jwrite_integer(json, (int64_t)row->depth - 1);
    write_text_member(json, "id", row->id);
    write_text_member(json, "type", row->type);
    write_text_member(json, "note", row->note);
    write_values(json, row);
    write_findings(listing, findings);
    jwrite_close(json, '}');
}

static void draw(struct listing *listing, const void *under, const char *key, struct jvalue id) {
    listing->carrier_key = key;
    listing->carrier_id = id;
    surfaces_draw(listing->renderer, placed_under(listing->placed, under), write_row, listing);
    close_surface(listing);
}

static void draw_message(struct listing *listing, const struct chat_message *message) {
    struct writer held = writer_new(false);
    write_held_message(message, &held.text);
    struct jvalue json = scan_json(buffer_slice(&held.text), SCAN_MAX_DEPTH).value;
    surfaces_take_message(listing->renderer, message->role, json);
    draw(listing, message, "messageId", jvalue_get(json, "id"));
    const struct chat_call *call = STAILQ_FIRST(&message->calls);
    for (struct jwalk walk = jwalk_items(jvalue_get(json, "toolCalls")); call && jwalk_next(&walk);
         call = STAILQ_NEXT(call, link)) {
        struct jvalue function = jvalue_get(walk.value, "function");
        renderer_take_call(listing->renderer, jvalue_get(function, "name"),
                           jvalue_get(function, "arguments"));
        draw(listing, call, "toolCallId", jvalue_get(walk.value, "id"));
    }
    writer_discard(&held, &listing->text);
}

void write_surfaces_json(struct writer *out, const struct chat *chat,
                         const struct a2ui_rules *rules) {
    enum { OPEN_LEVELS = 4 };
    struct listing listing = {
        .text = writer_new(false), .renderer = renderer_new(rules), .placed = place_findings(chat)};
    listing.json.out = &listing.text.text;
    if (listing.renderer && listing.placed.items) {
        put(&listing.text, "{\"surfaces\":[");
        draw(&listing, NULL, NULL, NO_JVALUE);
        for (const struct chat_message *message = TAILQ_FIRST(&chat->messages); message;
             message = TAILQ_NEXT(message, link)) {
            draw_message(&listing, message);
        }
        put(&listing.text, "]}");
        put_laid_out(out, buffer_slice(&listing.text.text), 0, OPEN_LEVELS);
        put(out, "\n");
    } else {
        out->text.status = BUFFER_NO_MEMORY;
    }
    writer_discard(&listing.text, out);
    renderer_free(listing.renderer);
    free(listing.placed.items);
}
