#include "core/json/outline.h"

#include "core/json/scan.h"

/* Below this depth, a value is hashed as it is written. That bounds the recursion. */
enum { DEEPEST_LEVEL = 64, LEAST_PROSE_BYTES = 12, ROOT_PATH = 1, UNLISTED = -1 };

/* Odd, with their bits well mixed. */
#define SCATTER_1 UINT64_C(0x9E3779B97F4A7C15)
#define SCATTER_2 UINT64_C(0xD6E8FEB86659FD93)

struct reader {
    struct scanner scanner;
    uint64_t seed;
    struct buffer scratch;
    struct outline *outline;
    size_t keys;
    size_t nested;
    bool has_failed;
};

struct summary {
    fingerprint value;
    fingerprint gist;
    fingerprint prose; /* of all the prose inside it; 0 if there is none */
    size_t count;      /* of bytes, items or members */
    enum jkind kind;
};

/* Weaker than hash_bytes() and several times as quick. No table rests on it. */
static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * SCATTER_1;
    hash = (hash ^ hash >> 32) * SCATTER_2;
    return (hash ^ hash >> 29) + 1;
}

static uint64_t seed_of(const struct hash_key *key) {
    return mix(key->words[0], key->words[1]);
}

static inline uint64_t mix_text(uint64_t seed, struct slice text) {
    uint64_t hash = seed + text.size * SCATTER_2;
    uint64_t word;
    for (; text.size >= sizeof word; text = slice_after(text, sizeof word)) {
        memcpy(&word, text.data, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    for (size_t i = 0; i < text.size; i++) {
        word = word << 8 | (unsigned char)text.data[i];
    }
    return mix(hash, word);
}

static inline struct slice decode(struct reader *reader, struct jvalue string) {
    struct slice text =
        string.plain ? jvalue_inside(string) : jvalue_text(string, &reader->scratch);
    reader->has_failed |= !text.data;
    return text.data ? text : SLICE("");
}

/* Outside ASCII, words need not have blanks between them. */
static bool is_prose(struct slice text) {
    return text.size >= LEAST_PROSE_BYTES &&
           (memchr(text.data, ' ', text.size) || (unsigned char)text.data[0] > 0x7F);
}

static const char *find_exponent(struct jvalue number) {
    const char *end = number.start + number.size;
    const char *at = number.plain ? end : skip_digits(number.start + 1, end);
    return at < end && *at == '.' ? skip_digits(at + 1, end) : at;
}

/* Hashes the digits and the power of ten, since Python's 1.0 comes back from a browser as 1. */
static fingerprint hash_number(uint64_t seed, struct jvalue number) {
    bool is_negative = number.start[0] == '-';
    const char *at = number.start + is_negative;
    const char *end = number.start + number.size;
    const char *exponent = find_exponent(number);
    const char *point = number.plain ? end : skip_digits(at, end);
    const char *last = exponent;
    while (last > at && (last[-1] == '0' || last[-1] == '.')) {
        last--;
    }
    uint64_t digits = 0;
    for (; at < last; at++) {
        digits = at == point ? digits : digits * 10 + (unsigned)(*at - '0');
    }
    uint64_t power = 0;
    for (at = exponent; at < end; at++) {
        power = is_digit(*at) ? power * 10 + (unsigned)(*at - '0') : power;
    }
    power = exponent < end && exponent[1] == '-' ? -power : power;
    power += (uint64_t)(point - last + (last > point));
    return mix(mix(seed, digits), digits ? power * 2 + is_negative : 0);
}

/* Good enough to tell more from less, and unlike jvalue_number(), it takes no memory. */
static double amount_of(struct slice number) {
    bool is_negative = number.data[0] == '-';
    double amount = 0;
    double unit = 1;
    bool is_fraction = false;
    for (size_t i = is_negative; i < number.size; i++) {
        int digit = number.data[i] - '0';
        if (number.data[i] == '.') {
            is_fraction = true;
        } else if (!is_digit(number.data[i])) {
            return 0;
        } else {
            unit = is_fraction ? unit / 10 : unit;
            amount = is_fraction ? amount + digit * unit : amount * 10 + digit;
        }
    }
    return is_negative ? -amount : amount;
}

static struct summary read_whole(struct reader *reader, struct jvalue value) {
    if (value.kind == J_NUMBER) {
        return (struct summary){.value = hash_number(reader->seed, value), .kind = J_NUMBER};
    }
    bool is_string = value.kind == J_STRING;
    struct slice text = is_string ? decode(reader, value) : jvalue_source(value);
    fingerprint hash = mix_text(is_string ? reader->seed : ~reader->seed, text);
    return (struct summary){hash, hash, is_string && is_prose(text) ? hash : 0, text.size,
                            value.kind};
}

static int add_part(struct reader *reader, struct part part) {
    struct outline *outline = reader->outline;
    int index = (int)outline_count(outline);
    bool is_kept = buffer_append(&outline->parts, (struct slice){(const char *)&part, sizeof part});
    reader->has_failed |= !is_kept;
    return is_kept ? index : UNLISTED;
}

/* `name` is absent for an array's item, whose `step` is its index. */
static int add_child(struct reader *reader, int parent, struct slice name, uint64_t step) {
    struct outline *outline = reader->outline;
    struct part *above = outline_at(outline, (size_t)parent);
    bool is_top_key = parent == 0 && name.data;
    bool has_room = is_top_key ? reader->keys++ < OUTLINE_MOST_KEYS
                               : above->depth < OUTLINE_DEPTH &&
                                     (name.data || step < OUTLINE_MOST_ITEMS) &&
                                     reader->nested++ < OUTLINE_MOST_NESTED;
    if (!has_room) {
        above->omits_children = true;
        return UNLISTED;
    }
    struct part part = {.path = mix(above->path, step),
                        .parent = (uint16_t)parent,
                        .name_at = above->name_at,
                        .name_size = above->name_size,
                        .depth = (uint8_t)(above->depth + 1),
                        .is_in_array = above->is_in_array || !name.data};
    if (is_top_key) {
        name = slice_up_to(name, OUTLINE_NAME_BYTES);
        part.name_at = (uint16_t)outline->names.size;
        part.name_size = (uint8_t)name.size;
        reader->has_failed |= !buffer_append(&outline->names, name);
    }
    return add_part(reader, part);
}

static const char *read_value(struct reader *reader, const char *at, size_t level, int part,
                              struct summary *summary);

static fingerprint extend_gist(fingerprint gist, const struct summary *item) {
    return mix(gist, item->prose ? item->prose : item->value);
}

static const char *read_container(struct reader *reader, const char *at, size_t level, int part,
                                  struct summary *summary) {
    const char *end = reader->scanner.end;
    bool is_object = *at == '{';
    struct summary whole = {.kind = is_object ? J_OBJECT : J_ARRAY};
    size_t count = 0;
    for (at = skip_blanks(at + 1, end); *at != '}' && *at != ']'; count++) {
        struct jvalue key = NO_JVALUE;
        at = is_object ? scan_key(&reader->scanner, at, &key) : at;
        struct slice name = is_object ? decode(reader, key) : NO_SLICE;
        uint64_t step = is_object ? mix_text(reader->seed, name) : count;
        int child = part == UNLISTED ? UNLISTED : add_child(reader, part, name, step);
        struct summary inner;
        at = at ? read_value(reader, at, level + 1, child, &inner) : NULL;
        if (!at) {
            return NULL;
        }
        whole.value += mix(~step * SCATTER_1, inner.value);
        whole.gist = is_object ? 0 : extend_gist(whole.gist, &inner);
        whole.prose += inner.prose;
        at = skip_blanks(at, end);
        at = *at == ',' ? skip_blanks(at + 1, end) : at;
    }
    whole.value = mix(whole.value, reader->seed + whole.kind);
    whole.count = count;
    *summary = whole;
    return at + 1;
}

/* The text is known to be JSON. */
static const char *read_value(struct reader *reader, const char *at, size_t level, int part,
                              struct summary *summary) {
    const char *next;
    if ((*at == '{' || *at == '[') && level < DEEPEST_LEVEL) {
        next = read_container(reader, at, level, part, summary);
    } else {
        struct jvalue value;
        next = scan_value(&reader->scanner, at, &value);
        *summary = next ? read_whole(reader, value) : (struct summary){0};
    }
    if (next && part != UNLISTED) {
        struct part *listed = outline_at(reader->outline, (size_t)part);
        listed->value = summary->value;
        listed->gist = summary->gist;
        listed->amount =
            summary->kind == J_NUMBER ? amount_of(slice_between(at, next)) : (double)summary->count;
        listed->offset = (uint32_t)(at - reader->scanner.start);
        listed->size = (uint32_t)(next - at);
        listed->kind = (uint8_t)summary->kind;
        listed->is_prose = summary->kind == J_STRING && summary->prose;
    }
    return next;
}

static struct reader reader_of(struct jvalue value, const struct hash_key *key,
                               struct account *account) {
    return (struct reader){.scanner = scanner_of(jvalue_source(value), SCAN_MAX_DEPTH),
                           .seed = seed_of(key),
                           .scratch = buffer_on_account(account, SIZE_MAX)};
}

bool outline_make(struct outline *outline, struct jvalue value, const struct hash_key *key,
                  struct account *account) {
    struct reader reader = reader_of(value, key, account);
    struct summary summary;
    reader.outline = outline;
    *outline = (struct outline){reader.scratch, reader.scratch};
    int root = add_part(&reader, (struct part){.path = ROOT_PATH});
    bool is_whole = read_value(&reader, value.start, 0, root, &summary) && !reader.has_failed;
    buffer_fini(&reader.scratch);
    if (!is_whole) {
        outline_fini(outline);
    }
    return is_whole;
}

void outline_fini(struct outline *outline) {
    buffer_fini(&outline->parts);
    buffer_fini(&outline->names);
}

fingerprint outline_path_of(const struct hash_key *key, struct slice name) {
    return mix(ROOT_PATH, mix_text(seed_of(key), name));
}

const struct part *outline_find(const struct outline *outline, fingerprint path, size_t hint) {
    size_t count = outline_count(outline);
    if (hint < count && outline_at(outline, hint)->path == path) {
        return outline_at(outline, hint);
    }
    for (size_t i = 0; i < count; i++) {
        if (outline_at(outline, i)->path == path) {
            return outline_at(outline, i);
        }
    }
    return NULL;
}

bool part_continues(const struct part *part, struct jvalue value, const struct part *start,
                    const struct hash_key *key, struct account *account) {
    if (part->kind != start->kind || (part->kind != J_STRING && part->kind != J_ARRAY) ||
        part->amount < start->amount) {
        return false;
    }
    struct reader reader = reader_of(value, key, account);
    struct jvalue own = {value.start + part->offset, part->size, part->kind, false};
    size_t count = (size_t)start->amount;
    fingerprint gist = 0;
    if (own.kind == J_STRING) {
        gist = mix_text(reader.seed, slice_up_to(decode(&reader, own), count));
    }
    for (struct jwalk walk = jwalk_items(own); jwalk_next(&walk) && walk.index < count;) {
        struct summary item = {0};
        read_value(&reader, walk.value.start, part->depth + 1U, UNLISTED, &item);
        gist = extend_gist(gist, &item);
    }
    buffer_fini(&reader.scratch);
    return gist == start->gist;
}
