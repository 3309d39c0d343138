#include "core/conversation/digest.h"

static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base) {
        result *= exponent & 1 ? base : 1;
    }
    return result;
}

struct digest digest_after(struct digest start, struct digest whole, uint64_t base) {
    uint64_t letters = whole.letters - start.letters;
    return (struct digest){whole.hash - start.hash * power(base, letters), letters};
}

/* Adds bytes of `*rest` until the digest has that many letters, or there are no more. */
static struct digest take_up_to(struct digest digest, uint64_t letters, uint64_t base,
                                struct slice *rest) {
    while (digest.letters < letters && rest->size) {
        struct slice taken = slice_up_to(*rest, letters - digest.letters);
        digest = digest_add(digest, base, taken);
        *rest = slice_after(*rest, taken.size);
    }
    return digest;
}

bool digest_begins(struct slice text, struct digest part, uint64_t base) {
    return digest_equal(take_up_to((struct digest){0}, part.letters, base, &text), part);
}

int64_t digest_find(struct slice *text, struct digest part, uint64_t base) {
    uint64_t shift = power(base, part.letters);
    struct slice behind = *text;
    struct digest to_start = {0};
    struct digest to_end = take_up_to(to_start, part.letters, base, text);
    while (to_end.letters - to_start.letters == part.letters) {
        if (to_end.hash - to_start.hash * shift == part.hash) {
            return (int64_t)to_start.letters;
        }
        to_start = take_up_to(to_start, to_start.letters + 1, base, &behind);
        to_end = take_up_to(to_end, to_end.letters + 1, base, text);
    }
    return -1;
}
