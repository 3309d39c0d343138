#include "core/json_schema/element.h"

#include "core/base/vector.h"
#include "core/json_schema/keyword_set.h"

#include <stdlib.h>

/* More children than this get a sorted index, which follows them in their block. */
enum { MOST_UNSORTED = 16, LONGEST_POINTER_STEP = 256, CHILD_WORK = 16 };

struct slot {
    fingerprint hash;
    uint32_t position;
};

static size_t block_size(size_t count) {
    return count * (sizeof(struct element) + (count > MOST_UNSORTED ? sizeof(struct slot) : 0));
}

static struct slot *slots_of(const struct element *element) {
    return (struct slot *)(void *)(element->children + element->count);
}

static int compare_hashes(const void *left, const void *right) {
    const struct slot *a = left;
    const struct slot *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static int compare_slots(const void *left, const void *right) {
    const struct slot *a = left;
    const struct slot *b = right;
    return a->hash != b->hash ? compare_hashes(a, b)
                              : (a->position > b->position) - (a->position < b->position);
}

/* Of a repeated name the last counts, as in JavaScript. */
static void note_repeat(struct element *element, size_t position) {
    element->distinct--;
    if (element->value.kind == J_OBJECT) {
        element->children[position].value = NO_JVALUE;
    }
}

static void index_few(struct element *element) {
    for (size_t i = 0; i < element->count; i++) {
        size_t later = i + 1;
        while (later < element->count &&
               element->children[later].hash != element->children[i].hash) {
            later++;
        }
        if (later < element->count) {
            note_repeat(element, i);
        }
    }
}

static void index_many(struct element *element) {
    struct slot *slots = slots_of(element);
    for (uint32_t i = 0; i < element->count; i++) {
        slots[i] = (struct slot){element->children[i].hash, i};
    }
    qsort(slots, element->count, sizeof *slots, compare_slots);
    for (size_t i = 0, kept = 0; i < element->count; i++) {
        if (i + 1 < element->count && slots[i + 1].hash == slots[i].hash) {
            note_repeat(element, slots[i].position);
        } else {
            slots[kept++] = slots[i];
        }
    }
}

static void index_children(struct element *element) {
    element->distinct = element->count;
    element->is_indexed = true;
    (element->count > MOST_UNSORTED ? index_many : index_few)(element);
}

/* Most elements are small, and one scan then serves both to count and to list the children. */
static bool list_children(struct checker *checker, struct element *element) {
    struct jwalk start = element->value.kind == J_OBJECT ? jwalk_members(element->value)
                                                         : jwalk_items(element->value);
    struct jwalk first[MOST_UNSORTED];
    size_t count = 0;
    for (struct jwalk walk = start; jwalk_next(&walk); count++) {
        if (count < MOST_UNSORTED) {
            first[count] = walk;
        }
    }
    bool is_paid = element->document || checker_spend(checker, CHILD_WORK * count);
    element->children = count && is_paid ? checker_allocate(checker, block_size(count)) : NULL;
    element->count = element->children ? (uint32_t)count : 0;
    if (!element->children) {
        return count == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_UNSORTED) {
            start = first[i];
        } else {
            jwalk_next(&start);
        }
        element->children[i] = (struct element){.value = start.value,
                                                .key = start.key,
                                                .document = element->document,
                                                .depth = element->depth + 1,
                                                .is_rebased = element->is_rebased};
    }
    return true;
}

static void note_base(struct element *object) {
    bool is_rebased = false;
    for (size_t i = 0; i < object->count && !is_rebased; i++) {
        const struct element *member = &object->children[i];
        is_rebased = member->value.kind == J_STRING && jvalue_is(member->key, "$id");
    }
    for (size_t i = 0; i < object->count && is_rebased; i++) {
        object->children[i].is_rebased = true;
    }
}

bool element_open(struct checker *checker, struct element *element) {
    if (element->is_open || element->value.kind < J_ARRAY) {
        return true;
    }
    if (element->depth >= ELEMENT_MAX_DEPTH) {
        checker_doubt(checker, DOUBT_LIMIT);
        return false;
    }
    /* A schema stays open, so only its failures can repeat. */
    bool is_free = element->document && checker->work_left >= 0;
    if (!(is_free || checker_spend(checker, element->value.size)) ||
        !list_children(checker, element)) {
        checker_spend(checker, is_free ? element->value.size : 0);
        return false;
    }
    for (size_t i = 0; element->value.kind == J_OBJECT && i < element->count; i++) {
        struct element *member = &element->children[i];
        member->hash = hash_of_name(checker, checker_text(checker, member->key));
        if (!member->hash) {
            checker_spend(checker, element->value.size);
            element_close(checker, element);
            return false;
        }
    }
    if (element->value.kind == J_OBJECT) {
        index_children(element);
    }
    if (element->value.kind == J_OBJECT && element->document && element->depth) {
        note_base(element);
    }
    element->is_open = true;
    return true;
}

void element_close(struct checker *checker, struct element *element) {
    for (size_t i = 0; i < element->count; i++) {
        element_close(checker, &element->children[i]);
    }
    checker_release(checker, element->children, block_size(element->count));
    checker_release(checker, element->keywords, sizeof *element->keywords);
    element->children = NULL;
    element->keywords = NULL;
    element->count = element->distinct = 0;
    element->is_open = element->is_indexed = false;
}

static fingerprint hash_element(struct checker *checker, struct element element);

static fingerprint hash_children(struct checker *checker, const struct element *container) {
    uint64_t sum = 0;
    FOR_EACH_CHILD(child, container) {
        fingerprint value = hash_element(checker, *child);
        if (!value) {
            return 0;
        }
        uint64_t place = child->hash ? child->hash : (uint64_t)(child - container->children);
        sum += hash_bytes(checker->hash_key, place, BYTES_OF(value));
    }
    return hash_bytes(checker->hash_key, container->value.kind, BYTES_OF(sum));
}

static fingerprint hash_element(struct checker *checker, struct element element) {
    struct jvalue value = element.value;
    if (!checker_spend(checker, value.size)) {
        return 0;
    }
    if (value.kind == J_STRING) {
        return hash_of_name(checker, checker_text(checker, value));
    }
    if (value.kind == J_NUMBER) {
        double number = jvalue_number(value) + 0.0; /* -0 becomes 0 */
        if (!is_readable(number)) {
            checker_doubt(checker, DOUBT_LIMIT);
            return 0;
        }
        return hash_bytes(checker->hash_key, J_NUMBER, BYTES_OF(number));
    }
    if (value.kind < J_ARRAY) {
        return hash_bytes(checker->hash_key, value.kind, jvalue_source(value));
    }
    fingerprint hash = element_open(checker, &element) ? hash_children(checker, &element) : 0;
    element_close(checker, &element);
    return hash;
}

fingerprint hash_of_value(struct checker *checker, struct jvalue value) {
    return hash_element(checker, element_of(value));
}

bool element_open_as_set(struct checker *checker, struct element *element) {
    if (!element_open(checker, element)) {
        return false;
    }
    if (element->is_indexed) {
        return true;
    }
    FOR_EACH_CHILD(item, element) {
        item->hash = hash_of_value(checker, item->value);
        if (!item->hash) {
            return false;
        }
    }
    index_children(element);
    return true;
}

struct element *element_find(const struct element *element, fingerprint hash) {
    if (element->count > MOST_UNSORTED) {
        const struct slot *slot = bsearch(&(struct slot){.hash = hash}, slots_of(element),
                                          element->distinct, sizeof *slot, compare_hashes);
        return slot ? &element->children[slot->position] : NULL;
    }
    for (size_t i = element->count; i--;) {
        if (element->children[i].hash == hash) {
            return &element->children[i];
        }
    }
    return NULL;
}

struct element *element_member(struct checker *checker, struct element *object, struct slice name) {
    if (!object || object->value.kind != J_OBJECT) {
        return NULL;
    }
    /* `name` may be in the scratch buffer, which opening uses. */
    fingerprint hash = hash_of_name(checker, name);
    return element_open(checker, object) ? element_find(object, hash) : NULL;
}

/* Negative at the end, and for a malformed escape. */
static int take_uri_byte(struct slice *rest) {
    size_t size = rest->size && rest->data[0] == '%' ? 3 : 1;
    if (rest->size < size) {
        return -1;
    }
    const char *at = rest->data;
    *rest = slice_after(*rest, size);
    if (size == 1) {
        return (unsigned char)at[0];
    }
    return hex_value(at[1]) < 0 || hex_value(at[2]) < 0 ? -1
                                                        : hex_value(at[1]) * 16 + hex_value(at[2]);
}

/* Absent if the step is malformed or too long. */
static struct slice unescape_step(struct slice step, char out[LONGEST_POINTER_STEP]) {
    size_t size = 0;
    while (step.size) {
        int byte = take_uri_byte(&step);
        if (byte == '~') {
            int digit = take_uri_byte(&step);
            byte = digit == '0' ? '~' : digit == '1' ? '/' : -1;
        }
        if (byte < 0 || size == LONGEST_POINTER_STEP) {
            return NO_SLICE;
        }
        out[size++] = (char)byte;
    }
    return (struct slice){out, size};
}

static struct element *item_at(struct checker *checker, struct element *array, struct slice step) {
    size_t index = step.size && element_open(checker, array) ? 0 : SIZE_MAX;
    for (size_t i = 0; i < step.size && index < array->count; i++) {
        index = is_digit(step.data[i]) ? index * 10 + (size_t)(step.data[i] - '0') : SIZE_MAX;
    }
    return index < array->count ? &array->children[index] : NULL;
}

struct element *element_at(struct checker *checker, struct element *root, struct slice pointer) {
    struct element *at = slice_split(&pointer, '/').size ? NULL : root;
    while (at && pointer.data) {
        char storage[LONGEST_POINTER_STEP];
        struct slice step = unescape_step(slice_split(&pointer, '/'), storage);
        at = at->value.kind == J_ARRAY ? item_at(checker, at, step)
                                       : element_member(checker, at, step);
    }
    return at;
}
