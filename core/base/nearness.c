#include "core/base/nearness.h"

#include "core/base/vector.h"

enum { MAX_COMPARED_BYTES = 64, MAX_DISTANCE = 4 };

static char folded(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '-' ? '_' : c);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t near_limit(struct slice name) {
    return smaller((name.size + 1) / 3, MAX_DISTANCE) + 1;
}

static bool is_swapped(struct slice a, size_t i, struct slice b, size_t j) {
    return i > 1 && j > 1 && folded(a.data[i - 1]) == folded(b.data[j - 2]) &&
           folded(a.data[i - 2]) == folded(b.data[j - 1]);
}

static bool differ_in_size(struct slice a, struct slice b, size_t limit) {
    return a.size >= b.size + limit || b.size >= a.size + limit;
}

size_t name_distance_work(struct slice a, struct slice b, size_t limit) {
    size_t side = smaller(b.size, MAX_COMPARED_BYTES);
    return differ_in_size(a, b, limit) ? 0 : 3 * limit * side;
}

size_t name_distance(struct slice a, struct slice b, size_t limit) {
    if (differ_in_size(a, b, limit)) {
        return limit;
    }
    for (size_t same = 0; a.size && b.size && same < 4 * MAX_COMPARED_BYTES &&
                          folded(a.data[0]) == folded(b.data[0]);
         same++) {
        a = slice_after(a, 1);
        b = slice_after(b, 1);
    }
    if (b.size > MAX_COMPARED_BYTES) {
        return limit;
    }
    /* The last three rows of the table of distances between their beginnings. Far from its diagonal
     * no distance is below the limit, so only a band of it is worked out. */
    uint8_t rows[3][MAX_COMPARED_BYTES + 2] = {0};
    for (size_t j = 0; j <= b.size; j++) {
        rows[0][j] = (uint8_t)j;
    }
    for (size_t i = 1; i <= a.size; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3];
        size_t first = i >= limit ? i - limit + 1 : 1;
        size_t last = smaller(b.size, i + limit - 1);
        size_t least = row[first - 1] = (uint8_t)smaller(i, limit);
        row[last + 1] = (uint8_t)limit;
        for (size_t j = first; j <= last; j++) {
            size_t best = above[j - 1] + (size_t)(folded(a.data[i - 1]) != folded(b.data[j - 1]));
            best = smaller(best, smaller(above[j], row[j - 1]) + 1);
            best = is_swapped(a, i, b, j) ? smaller(best, rows[(i + 1) % 3][j - 2] + 1U) : best;
            row[j] = (uint8_t)best;
            least = smaller(least, best);
        }
        if (least >= limit) {
            return limit;
        }
    }
    return smaller(rows[a.size % 3][b.size], limit);
}

bool name_is_slip(struct slice written, struct slice meant) {
    enum { SHORTEST = 3, SHORTEST_WITH_A_WRONG_LETTER = 6, SHORTEST_WITH_TWO_SLIPS = 9 };
    size_t shorter = written.size < meant.size ? written.size : meant.size;
    size_t limit = shorter < SHORTEST ? 1 : shorter < SHORTEST_WITH_TWO_SLIPS ? 2 : 3;
    size_t distance = name_distance(written, meant, limit);
    if (distance == 0 || distance == limit) {
        return distance == 0;
    }
    unsigned digits = 0;
    unsigned letters = 0;
    for (size_t i = 0; i < written.size + meant.size; i++) {
        char c = *(i < written.size ? &written.data[i] : &meant.data[i - written.size]);
        digits ^= is_digit(c) ? 1U << (c - '0') : 0;
        letters ^= 1U << (c & 0x1F);
    }
    bool is_swap = written.size == meant.size && !letters;
    return !digits &&
           (written.size != meant.size || is_swap || shorter >= SHORTEST_WITH_A_WRONG_LETTER);
}
