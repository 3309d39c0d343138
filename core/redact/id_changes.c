#include "core/redact/id_changes.h"

#include "core/base/vector.h"
#include "core/json/writer.h"

#include <ctype.h>

enum { LEAST_UNIQUE_ID_BYTES = 16 };

struct known_id {
    struct entry entry;
    const struct id_change *change;
};

/* The keys come from a recording, and not from a peer that could make them collide. */
static struct entry probe_for(enum id_kind kind, struct slice id) {
    return table_probe(&(struct hash_key){0}, kind, id);
}

static void add(struct id_changes *changes, const struct id_change *change) {
    struct entry probe = probe_for(change->kind, change->old);
    if (!table_find(&changes->by_old_id, &probe)) {
        struct known_id *known = table_add(&changes->by_old_id, &probe, sizeof *known);
        if (known) {
            known->change = change;
        }
        changes->has_failed |= !known;
    }
}

void id_changes_init(struct id_changes *changes, struct id_change *list, size_t count) {
    *changes = (struct id_changes){.list = list, .count = count};
    for (size_t i = 0; i < count; i++) {
        if (list[i].old.data) {
            add(changes, &list[i]);
        }
    }
}

void id_changes_fini(struct id_changes *changes) {
    table_fini(&changes->by_old_id, NULL);
    for (size_t kind = 0; kind < ID_NONE; kind++) {
        buffer_fini(&changes->learned[kind]);
    }
}

enum id_kind id_kind_of(struct slice name) {
    static const struct {
        const char *name;
        enum id_kind kind;
    } members[] = {
        {"threadId", ID_THREAD},  {"thread_id", ID_THREAD},        {"runId", ID_RUN},
        {"run_id", ID_RUN},       {"parentRunId", ID_RUN},         {"messageId", ID_MESSAGE},
        {"entityId", ID_MESSAGE}, {"parentMessageId", ID_MESSAGE},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (slice_is(name, members[i].name)) {
            return members[i].kind;
        }
    }
    return ID_NONE;
}

static bool is_of_thread_or_run(const struct id_changes *changes, size_t index) {
    return index < changes->count && changes->list[index].kind != ID_MESSAGE;
}

static void learn(struct id_changes *changes, struct id_place place) {
    struct buffer *learned = &changes->learned[place.kind];
    for (size_t i = 0; !learned->limit && is_of_thread_or_run(changes, i); i++) {
        struct id_change *change = &changes->list[i];
        if (change->kind == place.kind && !change->old.data) {
            *learned = buffer_with_limit(SIZE_MAX);
            changes->has_failed |= !buffer_append(learned, place.id);
            change->old = buffer_slice(learned);
            add(changes, change);
        }
    }
}

static void replace(struct id_changes *changes, const struct id_change *change, struct slice part,
                    struct splice *splice) {
    if (slice_equal(change->old, change->new)) {
        return;
    }
    if (!changes->writes_json) {
        splice_replace(splice, part, change->new);
        return;
    }
    struct buffer quoted = buffer_with_limit(SIZE_MAX);
    jwrite_string(&(struct jwriter){&quoted, .escapes_surrogates = true}, change->new);
    if (quoted.status == BUFFER_OK) {
        splice_replace(splice, part, (struct slice){quoted.data + 1, quoted.size - 2});
    }
    changes->has_failed |= quoted.status != BUFFER_OK;
    buffer_fini(&quoted);
}

bool id_changes_apply(struct id_changes *changes, struct id_place place, struct splice *splice) {
    if (place.kind == ID_NONE || !place.id.size) {
        return false;
    }
    if (place.is_of_event) {
        learn(changes, place);
    }
    struct entry probe = probe_for(place.kind, place.id);
    const struct known_id *known = table_find(&changes->by_old_id, &probe);
    if (known) {
        replace(changes, known->change, place.source, splice);
    }
    return known;
}

/* As a UUID is, and "t1" or "weather-assistant" is not. */
static bool is_unique(struct slice id) {
    size_t letters = 0;
    while (letters < id.size && !is_digit(id.data[letters])) {
        letters++;
    }
    return id.size >= LEAST_UNIQUE_ID_BYTES && letters < id.size;
}

static bool stands_at(struct slice text, size_t offset, struct slice id) {
    struct slice rest = slice_after(text, offset);
    if (!id.size || *rest.data != *id.data || !slice_starts_with(rest, id)) {
        return false;
    }
    rest = slice_after(rest, id.size);
    /* Mastra's interrupts are named RUN::CALL. */
    if (offset == 0 && slice_starts_with(rest, SLICE("::"))) {
        return true;
    }
    return is_unique(id) && !(rest.size && isalnum((unsigned char)*rest.data));
}

void id_changes_apply_within(struct id_changes *changes, struct slice text, struct splice *splice) {
    for (size_t offset = 0; offset < text.size;) {
        /* The longest wins, since a run's id may begin with its thread's. */
        const struct id_change *found = NULL;
        for (size_t i = 0; is_of_thread_or_run(changes, i); i++) {
            const struct id_change *change = &changes->list[i];
            if (stands_at(text, offset, change->old) &&
                (!found || change->old.size > found->old.size)) {
                found = change;
            }
        }
        if (found) {
            replace(changes, found, (struct slice){text.data + offset, found->old.size}, splice);
        }
        offset += found ? found->old.size : 1;
    }
}
