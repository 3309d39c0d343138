/* What a finding may depend on, but a redaction hides. A first attempt notes which of these the
 * capture has. Each is conceded only if that makes more of the findings replay. */
#pragma once

#include <stdbool.h>

enum concession {
    CONCEDE_ORDER,  /* which of two counts is the greater */
    CONCEDE_PHRASE, /* see clue_restore_phrase() */
    CONCESSION_COUNT,
};

/* A count is a whole number from 1 to below this. */
enum { COUNT_LIMIT = 1000 };

struct concessions {
    bool is_possible[CONCESSION_COUNT];
    bool is_made[CONCESSION_COUNT];
    bool has_count[COUNT_LIMIT];
};
