/* The outlines as JSON; docs/show.md has its form. */
#include "core/json/scan.h"
#include "core/json/writer.h"
#include "core/report/contents.h"
#include "core/report/conversation.h"
#include "core/report/surfaces.h"

#include <stdlib.h>

/* The message or the call at hand. Zeroed, it is a bare stream. */
struct carrier_place {
    struct jvalue message_id;
    struct jvalue call_id;
    size_t message_index;
    size_t call_index;
    bool is_message;
    bool is_call;
};

struct listing {
    struct writer text;
    struct jwriter json;
    struct renderer *renderer;
    struct placed_list placed;
    struct carrier_place carrier;
    bool is_surface_open;
    struct buffer left_out; /* the items of that member */
};

static void write_text_member(struct jwriter *json, const char *key, const char *text) {
    if (text && *text) {
        jwrite_key(json, slice_of(key));
        jwrite_string(json, slice_of(text));
    }
}

static void write_count(struct jwriter *json, const char *key, size_t count) {
    jwrite_key(json, slice_of(key));
    jwrite_integer(json, (int64_t)count);
}

static void write_flag(struct jwriter *json, const char *key, bool is_set) {
    if (is_set) {
        jwrite_key(json, slice_of(key));
        jwrite_literal(json, "true");
    }
}

static void write_id(struct jwriter *json, const char *key, struct jvalue id) {
    if (id.kind == J_STRING) {
        jwrite_key(json, slice_of(key));
        jwrite_literal(json, "");
        buffer_append(json->out, jvalue_source(id));
    }
}

/* Ids may repeat in a chat, so the indexes are what tells the place. */
static void write_carrier(struct jwriter *json, const struct carrier_place *carrier) {
    if (carrier->is_message) {
        write_count(json, "messageIndex", carrier->message_index);
        write_id(json, "messageId", carrier->message_id);
    }
    if (carrier->is_call) {
        write_count(json, "toolCallIndex", carrier->call_index);
        write_id(json, "toolCallId", carrier->call_id);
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
        write_flag(json, "blank", value->is_blank);
        jwrite_close(json, '}');
    }
    jwrite_close(json, ']');
    if (row->values_left_out) {
        write_count(json, "moreValues", row->values_left_out);
    }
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
    write_carrier(json, &listing->carrier);
    write_text_member(json, "note", row->note);
    write_flag(json, "unchanged", row->is_repeat);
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
    write_count(json, "depth", row->depth - 1);
    write_text_member(json, "id", row->id);
    write_text_member(json, "type", row->type);
    write_text_member(json, "note", row->note);
    write_values(json, row);
    write_findings(listing, findings);
    jwrite_close(json, '}');
}

static void note_left_out(struct listing *listing, struct drawing drawing) {
    struct jwriter json = {.out = &listing->left_out, .comma_due = listing->left_out.size > 0};
    jwrite_open(&json, '{');
    write_carrier(&json, &listing->carrier);
    write_flag(&json, "cut", drawing.is_cut);
    jwrite_key(&json, SLICE("parts"));
    jwrite_literal(&json, "");
    buffer_append(json.out,
                  jvalue_exists(drawing.left_out) ? jvalue_source(drawing.left_out) : SLICE("[]"));
    jwrite_close(&json, '}');
}

static void draw(struct listing *listing, const void *under) {
    struct drawing drawing =
        surfaces_draw(listing->renderer, placed_under(listing->placed, under), write_row, listing);
    close_surface(listing);
    if (drawing.has_surfaces && (drawing.is_cut || jvalue_exists(drawing.left_out))) {
        note_left_out(listing, drawing);
    }
}

static void draw_message(struct listing *listing, const struct chat_message *message,
                         size_t index) {
    struct writer held = writer_new(false);
    write_held_message(message, &held.text);
    struct jvalue json = scan_json(buffer_slice(&held.text), SCAN_MAX_DEPTH).value;
    listing->carrier = (struct carrier_place){
        .message_id = jvalue_get(json, "id"), .message_index = index, .is_message = true};
    surfaces_take_message(listing->renderer, message->role, json);
    draw(listing, message);
    listing->carrier.is_call = true;
    const struct chat_call *call = STAILQ_FIRST(&message->calls);
    for (struct jwalk walk = jwalk_items(jvalue_get(json, "toolCalls")); call && jwalk_next(&walk);
         call = STAILQ_NEXT(call, link)) {
        struct jvalue function = jvalue_get(walk.value, "function");
        renderer_take_call(listing->renderer, jvalue_get(function, "name"),
                           jvalue_get(function, "arguments"));
        listing->carrier.call_id = jvalue_get(walk.value, "id");
        listing->carrier.call_index = walk.index;
        draw(listing, call);
    }
    writer_discard(&held, &listing->text);
}

void write_surfaces_json(struct writer *out, const struct chat *chat,
                         const struct a2ui_rules *rules) {
    enum { OPEN_LEVELS = 4 };
    struct listing listing = {.text = writer_new(false),
                              .renderer = renderer_new(rules),
                              .placed = place_findings(chat),
                              .left_out = buffer_with_limit(SIZE_MAX)};
    listing.json.out = &listing.text.text;
    if (listing.renderer && listing.placed.items) {
        put(&listing.text, "{\"surfaces\":[");
        draw(&listing, NULL);
        size_t index = 0;
        for (const struct chat_message *message = TAILQ_FIRST(&chat->messages); message;
             message = TAILQ_NEXT(message, link)) {
            draw_message(&listing, message, index++);
        }
        put(&listing.text, "],\"leftOut\":[");
        buffer_append(&listing.text.text, buffer_slice(&listing.left_out));
        put(&listing.text, "]}");
        put_laid_out(out, buffer_slice(&listing.text.text), 0, OPEN_LEVELS);
        put(out, "\n");
    }
    if (!listing.renderer || !listing.placed.items || listing.left_out.status != BUFFER_OK) {
        out->text.status = BUFFER_NO_MEMORY;
    }
    buffer_fini(&listing.left_out);
    writer_discard(&listing.text, out);
    renderer_free(listing.renderer);
    free(listing.placed.items);
}
