/* Making a checker, paying it, and ending it. */
#include "core/json_schema/checker.h"

#include "core/json_schema/pattern.h"

struct checker checker_make(const struct schema_host *host, void *user,
                            const struct hash_key *hash_key, struct account *account,
                            size_t max_bytes) {
    static const struct schema_host plain_host = {0};
    struct buffer empty = buffer_on_account(account, max_bytes);
    return (struct checker){.host = host ? host : &plain_host,
                            .user = user,
                            .hash_key = hash_key,
                            .account = account,
                            .max_bytes = max_bytes,
                            .work_left = CHECKER_FREE_WORK,
                            .marks = empty,
                            .evaluated = empty,
                            .scratch = empty};
}

void checker_fini(struct checker *checker) {
    patterns_free(checker);
    buffer_fini(&checker->marks);
    buffer_fini(&checker->evaluated);
    buffer_fini(&checker->scratch);
    checker_refund(checker, checker->used_bytes);
}

/* Savings are capped, so that a long healthy stream buys no long pause. */
void checker_earn(struct checker *checker, size_t value_bytes) {
    int64_t saved = checker->work_left < CHECKER_FREE_WORK ? checker->work_left : CHECKER_FREE_WORK;
    checker->work_left = saved + CHECKER_WORK_PER_BYTE * (int64_t)value_bytes;
}
