#include "core/redact/veil.h"

#include "core/base/vector.h"

enum {
    /* To mark shorter repeats would show where a text has the same common word. */
    LEAST_ECHO_LETTERS = 8,
    LOOKS_PER_UNIT = 4,
    /* A message of up to this size may be taken for a single token. */
    MOST_TOKEN_UNITS = 24,
    MOST_EXPONENT_BYTES = sizeof "e+308" - 1,
};

static const struct alphabet *alphabet_of(uint16_t unit) {
    /* These letters spell no word, and none of them could mend broken JSON. */
    static const struct alphabet alphabets[] = {
        ALPHABET(0x21, 0x7F, u"ghjkmpqvwxzGHJKMPQVWXZ"),
        ALPHABET(0x80, 0x7FF, u"ɓɕɖɗɟɠɢɣɦɧɬɮɱɲɳɸɹɽʂʃʈʋʍʐ"),
        ALPHABET(0x800, 0xD7FF, u"■□▢▣▤▥▦▧▨▩▲△▼▽◆◇◈○◌◍◎●◐◑"),
        ALPHABET(0xD800, 0xDBFF, u"\xD83C"),
        ALPHABET(0xDC00, 0xDFFF, u"\xDC10\xDC11\xDC12\xDC13\xDC14\xDC15\xDC16\xDC17\xDC18"),
        ALPHABET(0xE000, 0xFFFF, u"￨￩￪￫￬￭￮"),
    };
    const struct alphabet *alphabet = alphabets;
    while (unit > alphabet->last) {
        alphabet++;
    }
    return alphabet;
}

uint16_t veil_filler(uint16_t unit) {
    return alphabet_of(unit)->usual[0];
}

static bool is_letter(uint16_t unit) {
    return unit > ' ';
}

void veil_blot(struct units text) {
    for (uint16_t *unit = text.data; unit < text.data + text.count; unit++) {
        *unit = is_irreplaceable(*unit) ? *unit : veil_filler(*unit);
    }
}

void veil_text(struct trie *trie, enum trie_root root, struct units text) {
    uint32_t node = root;
    for (uint16_t *unit = text.data; unit < text.data + text.count; unit++) {
        if (is_letter(*unit)) {
            *unit = trie_step(trie, &node, *unit, 0, alphabet_of(*unit));
        }
    }
}

/* ---- Messages ------------------------------------------------------------------------------- */

/* A stretch that takes its stand-ins from an earlier path. */
struct echo {
    uint32_t node; /* on that path */
    size_t end;    /* in the text */
};

struct message {
    struct trie *trie;
    struct units text;
    uint32_t node;
    struct echo echo;
    size_t looks_left; /* keeps the search for echoes linear */
};

/* The longest whole message that the text has at `at`. */
static struct echo find_message(struct message *message, size_t at, size_t least_letters) {
    struct echo echo = {ROOT_OF_TEXTS, 0};
    uint32_t node = echo.node;
    for (size_t letters = 0; at < message->text.count && message->looks_left; at++) {
        message->looks_left--;
        if (!is_letter(message->text.data[at])) {
            continue;
        }
        node = trie_find(message->trie, node, message->text.data[at]);
        if (!node) {
            break;
        }
        if (++letters >= least_letters && trie_at(message->trie, node)->ends_message) {
            echo.end = at + 1;
        }
    }
    return echo;
}

/* Whether the piece begins with all that the message has had since `since`. */
static struct echo find_own_past(const struct message *message, uint32_t since, size_t at,
                                 size_t piece_end) {
    for (uint32_t node = since; at < piece_end && node != message->node; at++) {
        if (is_letter(message->text.data[at])) {
            node = trie_find(message->trie, node, message->text.data[at]);
            if (!node || node == message->node) {
                return (struct echo){since, node ? at + 1 : 0};
            }
        }
    }
    return (struct echo){0};
}

static bool is_last_letter(struct units text, size_t at) {
    do {
        at++;
    } while (at < text.count && !is_letter(text.data[at]));
    return at == text.count;
}

/* Of a short message, the validator asks whether it is a number or ends a sentence. */
static uint16_t take_letter(struct message *message, size_t at) {
    static const struct alphabet digits = ALPHABET(0x21, 0x7F, u"0123456789");
    uint16_t unit = message->text.data[at];
    const struct alphabet *alphabet = alphabet_of(unit);
    uint16_t wish = 0;
    if (at < message->echo.end) {
        message->echo.node = trie_find(message->trie, message->echo.node, unit);
        wish = trie_at(message->trie, message->echo.node)->stand_in;
    } else if (message->text.count <= MOST_TOKEN_UNITS) {
        bool is_stop = unit == '.' || unit == '!' || unit == '?' || unit == u'。';
        wish = is_stop && is_last_letter(message->text, at) ? unit : 0;
        alphabet =
            message->node == ROOT_OF_TEXTS && unit >= '0' && unit <= '9' ? &digits : alphabet;
    }
    return trie_step(message->trie, &message->node, unit, wish, alphabet);
}

static void take_piece(struct message *message, size_t start, size_t end) {
    uint16_t *units = message->text.data;
    for (size_t at = start; at < end; at++) {
        bool follows_echo = at == message->echo.end;
        if (at >= message->echo.end &&
            (follows_echo ||
             (is_letter(units[at]) && (at == start || !is_letter(units[at - 1]))))) {
            message->echo = find_message(message, at, follows_echo ? 1 : LEAST_ECHO_LETTERS);
        }
        if (is_letter(units[at])) {
            units[at] = take_letter(message, at);
        }
    }
}

void veil_message(struct trie *trie, struct units text, const size_t piece_ends[]) {
    struct message message = {trie, text, ROOT_OF_TEXTS, .looks_left = LOOKS_PER_UNIT * text.count};
    uint32_t before_last_piece = ROOT_OF_TEXTS;
    size_t last_size = 0;
    for (size_t start = 0; start < text.count; start = *piece_ends++) {
        size_t size = *piece_ends - start;
        struct echo echo = {0};
        if (size >= LEAST_ECHO_LETTERS) {
            echo = find_own_past(&message, ROOT_OF_TEXTS, start, *piece_ends);
        }
        if (!echo.end && size > last_size) {
            echo = find_own_past(&message, before_last_piece, start, *piece_ends);
        }
        message.echo = echo.end ? echo : message.echo;
        before_last_piece = size ? message.node : before_last_piece;
        last_size = size ? size : last_size;
        take_piece(&message, start, *piece_ends);
    }
    trie_at(trie, message.node)->ends_message = true;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

/* Zeros at either end stay, so that 1 and 1.0 stay equal. The digits next to them stay above 0. */
void veil_number(struct trie *trie, struct slice number, char *to) {
    static const struct alphabet inner = ALPHABET('0', '9', u"0123456789");
    static const struct alphabet outer = ALPHABET('A', 'I', u"ABCDEFGHI");
    size_t end = 0;
    while (end < number.size && (number.data[end] | ' ') != 'e') {
        end++;
    }
    for (size_t i = end + MOST_EXPONENT_BYTES; i < number.size; i++) {
        to[i] = '9';
    }
    bool has_fraction = memchr(number.data, '.', end);
    while (has_fraction && number.data[end - 1] == '0') {
        end--;
    }
    uint32_t node = ROOT_OF_NUMBERS;
    for (size_t i = 0; i < end; i++) {
        char digit = number.data[i];
        bool is_first = node == ROOT_OF_NUMBERS;
        if (!is_digit(digit) || (is_first && digit == '0')) {
            continue;
        }
        bool is_outer = is_first || (has_fraction && i + 1 == end);
        int shift = is_outer ? outer.first - '1' : 0;
        to[i] = (char)(trie_step(trie, &node, (uint16_t)(digit + shift), 0,
                                 is_outer ? &outer : &inner) -
                       shift);
    }
}
