/* The functions of jvalue.h that look inside arrays and objects, and so scan them again. */
#include "core/json/scan.h"

static struct jwalk walk_inside(struct jvalue value, enum jkind kind) {
    if (value.kind != kind) {
        return (struct jwalk){0};
    }
    return (struct jwalk){.index = SIZE_MAX, .next = value.start, .end = value.start + value.size};
}

struct jwalk jwalk_items(struct jvalue array) {
    return walk_inside(array, J_ARRAY);
}

struct jwalk jwalk_members(struct jvalue object) {
    return walk_inside(object, J_OBJECT);
}

/* `next` rests on the bracket or comma before the item. The text is known to be JSON. */
bool jwalk_next(struct jwalk *walk) {
    if (!walk->next || walk->next + 1 == walk->end) {
        return false;
    }
    struct scanner scanner = scanner_of(slice_between(walk->next, walk->end), SCAN_MAX_DEPTH);
    const char *at = skip_blanks(walk->next + 1, walk->end);
    if (at + 1 == walk->end) {
        return false;
    }
    if (walk->end[-1] == '}') {
        at = scan_key(&scanner, at, &walk->key);
    }
    at = at ? scan_value(&scanner, at, &walk->value) : NULL;
    walk->next = at ? skip_blanks(at, walk->end) : NULL;
    walk->index++;
    return at != NULL;
}

bool jvalue_has_items(struct jvalue array) {
    return array.kind == J_ARRAY && *skip_blanks(array.start + 1, array.start + array.size) != ']';
}

/* As slice_is(), without measuring each name first: most differ in their first letter. */
static inline bool is_name(struct slice key, const char *name) {
    size_t same = 0;
    while (same < key.size && name[same] && name[same] == key.data[same]) {
        same++;
    }
    return same == key.size && !name[same];
}

void jvalue_pick(struct jvalue object, size_t count, const char *const names[],
                 struct jvalue found[]) {
    memset(found, 0, count * sizeof *found);
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk);) {
        struct jprefix storage;
        struct slice key =
            walk.key.plain ? jvalue_inside(walk.key) : jvalue_prefix(walk.key, &storage);
        for (size_t i = 0; i < count && key.size; i++) {
            if (is_name(key, names[i])) {
                found[i] = walk.value;
                break;
            }
        }
    }
}

struct jvalue jvalue_get(struct jvalue object, const char *name) {
    struct jvalue found;
    jvalue_pick(object, 1, &name, &found);
    return found;
}
