#include "core/redact/pieces.h"

#include "core/a2ui/a2ui.h"
#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "core/redact/values.h"
#include "core/redact/veil.h"

#include <stdlib.h>

struct whole {
    enum whole_kind kind;
    enum place_kind place; /* of arguments */
    struct buffer units;
    struct buffer cuts; /* size_t: where a message's pieces end, or where a call started again */
    size_t letters;
    size_t serial;
    struct slot *chunk_stream; /* the open one that holds it, or NULL */
};

struct piece {
    const struct whole *whole;
    size_t start;
};

struct slot {
    struct entry entry;
    struct whole *whole;   /* NULL in a chunk stream that is not open */
    LIST_ENTRY(slot) link; /* of one that is */
};

/* The ids of each kind have a space of slots, and these follow. */
enum { SPACE_OF_SUBAGENTS = WHOLE_KINDS, SPACE_OF_AGENT };

static struct whole **wholes_of(const struct pieces *pieces) {
    return (struct whole **)(void *)pieces->wholes.data;
}

static size_t count_wholes(const struct pieces *pieces) {
    return pieces->wholes.size / sizeof(struct whole *);
}

void pieces_init(struct pieces *pieces, struct redactor *redactor) {
    *pieces = (struct pieces){.redactor = redactor,
                              .wholes = buffer_with_limit(SIZE_MAX),
                              .list = buffer_with_limit(SIZE_MAX)};
}

void pieces_fini(struct pieces *pieces) {
    for (size_t i = 0; i < count_wholes(pieces); i++) {
        struct whole *whole = wholes_of(pieces)[i];
        redactor_release(pieces->redactor, &whole->units);
        redactor_release(pieces->redactor, &whole->cuts);
        free(whole);
    }
    redactor_release(pieces->redactor, &pieces->wholes);
    redactor_release(pieces->redactor, &pieces->list);
    table_fini(&pieces->slots, NULL);
}

/* ---- The survey. NULL means that memory has run out. ---------------------------------------- */

static struct whole *whole_new(struct pieces *pieces, enum whole_kind kind) {
    struct whole *whole = malloc(sizeof *whole);
    if (!whole || !buffer_append(&pieces->wholes, (struct slice){(char *)&whole, sizeof(void *)})) {
        free(whole);
        return NULL;
    }
    *whole = (struct whole){kind, PLACE_WORDS, buffer_with_limit(SIZE_MAX),
                            buffer_with_limit(SIZE_MAX), .serial = count_wholes(pieces)};
    return whole;
}

static struct slot *slot_of(struct pieces *pieces, uint64_t space, struct jvalue name) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice text = name.kind == J_STRING ? jvalue_text(name, &storage) : SLICE("");
    struct entry probe = table_probe(pieces->redactor->trie.hash_key, space, text);
    struct slot *slot = table_find(&pieces->slots, &probe);
    slot = slot ? slot : table_add(&pieces->slots, &probe, sizeof *slot);
    redactor_release(pieces->redactor, &storage);
    pieces->redactor->has_failed |= !slot;
    return slot;
}

static struct slot *chunk_stream_of(struct pieces *pieces, struct jvalue subagent) {
    return slot_of(pieces, jvalue_exists(subagent) ? SPACE_OF_SUBAGENTS : SPACE_OF_AGENT, subagent);
}

static void end_chunks(struct slot *stream) {
    if (stream && stream->whole) {
        LIST_REMOVE(stream, link);
        stream->whole->chunk_stream = NULL;
        stream->whole = NULL;
    }
}

void pieces_end_chunks(struct pieces *pieces, struct jvalue subagent) {
    if (!pieces->redactor->is_writing) {
        end_chunks(chunk_stream_of(pieces, subagent));
    }
}

void pieces_end_all_chunks(struct pieces *pieces) {
    for (enum whole_kind kind = 0; kind < WHOLE_KINDS; kind++) {
        while (!LIST_EMPTY(&pieces->chunk_streams[kind])) {
            end_chunks(LIST_FIRST(&pieces->chunk_streams[kind]));
        }
    }
}

static void add_cut(struct whole *whole) {
    size_t count = units_in(&whole->units).count;
    buffer_append(&whole->cuts, BYTES_OF(count));
}

static struct whole *whole_by_id(struct pieces *pieces, const struct piece_source *source) {
    struct slot *slot = slot_of(pieces, source->kind, source->id);
    if (!slot) {
        return NULL;
    }
    if (!slot->whole || (source->opens && source->kind != WHOLE_ARGUMENTS)) {
        slot->whole = whole_new(pieces, source->kind);
    } else if (source->opens || (source->is_chunk && source->kind == WHOLE_ARGUMENTS &&
                                 !slot->whole->chunk_stream)) {
        add_cut(slot->whole);
    }
    return slot->whole;
}

/* As the official client decides it; see core/rules/chunks.c. */
static struct whole *whole_of_chunk(struct pieces *pieces, const struct piece_source *source) {
    struct slot *stream = chunk_stream_of(pieces, source->subagent);
    const struct slot *other = LIST_FIRST(&pieces->chunk_streams[source->kind]);
    if (!stream) {
        return NULL;
    }
    struct whole *whole = jvalue_exists(source->id) ? whole_by_id(pieces, source)
                          : stream->whole && stream->whole->kind == source->kind ? stream->whole
                          : other && !jvalue_exists(source->subagent)
                              ? other->whole
                              : whole_new(pieces, source->kind);
    if (whole && !whole->chunk_stream) {
        end_chunks(stream);
        stream->whole = whole;
        whole->chunk_stream = stream;
        LIST_INSERT_HEAD(&pieces->chunk_streams[source->kind], stream, link);
    }
    return whole;
}

static void gather(struct pieces *pieces, struct whole *whole, struct jvalue tool,
                   struct jvalue string) {
    if (!whole) {
        pieces->redactor->has_failed = true;
        return;
    }
    if (jvalue_is(tool, RENDER_TOOL)) {
        whole->place = PLACE_OPERATION;
    }
    if (string.kind != J_STRING) {
        return;
    }
    struct piece piece = {whole, units_in(&whole->units).count};
    bool is_kept = buffer_append(&pieces->list, BYTES_OF(piece)) &&
                   units_read(&whole->units, jvalue_inside(string), SPELT_AS_JSON);
    if (whole->kind != WHOLE_ARGUMENTS) {
        add_cut(whole);
    }
    pieces->redactor->has_failed |= !is_kept || whole->cuts.status != BUFFER_OK;
}

/* ---- Between the walks ---------------------------------------------------------------------- */

static struct units part_of(const struct whole *whole, size_t start, size_t end) {
    return (struct units){units_in(&whole->units).data + start, end - start};
}

/* How many of the units could begin a JSON text. */
static size_t count_sound_units(struct redactor *r, struct units text) {
    struct buffer bytes = buffer_with_limit(UINT32_MAX);
    units_append_utf8(&bytes, text);
    struct scan_result scan = scan_json(buffer_slice(&bytes), SCAN_MAX_DEPTH);
    size_t count =
        scan.status == SCAN_INVALID
            ? utf8_count_utf16_units(slice_up_to(buffer_slice(&bytes), scan.error_offset))
            : text.count;
    redactor_release(r, &bytes);
    return count;
}

/* A call that starts again may go on with its arguments, or send them anew. */
static void redact_arguments(struct redactor *r, const struct whole *whole) {
    const size_t *cuts = (const size_t *)(void *)whole->cuts.data;
    size_t cut_count = whole->cuts.size / sizeof *cuts;
    size_t count = units_in(&whole->units).count;
    if (!cut_count || count_sound_units(r, part_of(whole, 0, count)) == count) {
        value_redact_arguments(r, whole->place, part_of(whole, 0, count));
        return;
    }
    size_t start = 0;
    for (size_t i = 0; i < cut_count; i++) {
        struct units part = part_of(whole, cuts[i], i + 1 < cut_count ? cuts[i + 1] : count);
        if (part.count && part.data[0] == '{' && count_sound_units(r, part) == part.count) {
            value_redact_arguments(r, whole->place, part_of(whole, start, cuts[i]));
            start = cuts[i];
        }
    }
    value_redact_arguments(r, whole->place, part_of(whole, start, count));
}

/* A message comes after all that it could contain. Of equals, the one in most pieces goes first. */
static int compare_wholes(const void *left, const void *right) {
    const struct whole *a = *(struct whole *const *)left;
    const struct whole *b = *(struct whole *const *)right;
    if (a->letters != b->letters) {
        return a->letters < b->letters ? -1 : 1;
    }
    if (a->cuts.size != b->cuts.size) {
        return a->cuts.size > b->cuts.size ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void pieces_veil(struct pieces *pieces) {
    struct redactor *r = pieces->redactor;
    struct whole **wholes = wholes_of(pieces);
    size_t count = r->has_failed ? 0 : count_wholes(pieces);
    for (size_t i = 0; i < count; i++) {
        struct units text = units_in(&wholes[i]->units);
        if (wholes[i]->place != PLACE_WORDS) {
            redact_arguments(r, wholes[i]);
        }
        for (size_t at = 0; at < text.count; at++) {
            wholes[i]->letters += text.data[at] > ' ';
        }
    }
    r->is_writing = true;
    if (count) {
        qsort((void *)wholes, count, sizeof(struct whole *), compare_wholes);
    }
    for (size_t i = 0; i < count; i++) {
        if (wholes[i]->kind != WHOLE_ARGUMENTS) {
            veil_message(&r->trie, units_in(&wholes[i]->units),
                         (const size_t *)(void *)wholes[i]->cuts.data);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (wholes[i]->kind == WHOLE_ARGUMENTS) {
            redact_arguments(r, wholes[i]);
        }
    }
}

/* ---- Either walk ---------------------------------------------------------------------------- */

static void write_next(struct pieces *pieces, struct jvalue string) {
    struct redactor *r = pieces->redactor;
    if (string.kind == J_STRING && !r->has_failed) {
        const struct piece *piece = (struct piece *)(void *)pieces->list.data + pieces->taken++;
        units_write(units_in(&piece->whole->units).data + piece->start, jvalue_inside(string),
                    SPELT_AS_JSON, copy_of(r, string.start + 1));
    }
}

void pieces_take(struct pieces *pieces, const struct piece_source *source, struct jvalue delta) {
    if (pieces->redactor->is_writing) {
        write_next(pieces, delta);
    } else {
        gather(pieces, (source->is_chunk ? whole_of_chunk : whole_by_id)(pieces, source),
               source->tool, delta);
    }
}

void pieces_take_whole(struct pieces *pieces, enum whole_kind kind, struct jvalue tool,
                       struct jvalue string) {
    if (pieces->redactor->is_writing) {
        write_next(pieces, string);
    } else {
        gather(pieces, whole_new(pieces, kind), tool, string);
    }
}
