#include "support/suite.h"

#include "proxy/system/proxy_delay.h"

static agui_time ms(int count) {
    return (agui_time)count * MILLISECOND;
}

static struct proxy_delay opened_at(struct stall_clock *clock, agui_time now) {
    struct proxy_delay delay = {0};
    proxy_delay_settle(&delay, clock, now);
    return delay;
}

START_TEST(a_beat_that_is_a_little_late_is_no_stall)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay delay = opened_at(&clock, ms(1000));
    for (int at = 1050; at <= 3000; at += 50) {
        stall_clock_beat(&clock, ms(at));
    }
    ck_assert_int_eq(proxy_delay_settle(&delay, &clock, ms(3050)), 0);
}
END_TEST

/* It begins `_i` ms after a beat. Either the next beat or a read is the first to notice. */
START_TEST(a_stall_counts_in_full_wherever_it_begins)
{
    for (int has_beat = 0; has_beat < 2; has_beat++) {
        struct stall_clock clock = {.beat_at = ms(1000)};
        struct proxy_delay delay = opened_at(&clock, ms(1000));
        agui_time length = STALL_THRESHOLD + 1;
        agui_time end = ms(1000 + _i) + length;
        if (has_beat) {
            stall_clock_beat(&clock, end);
        }
        ck_assert_int_ge(proxy_delay_settle(&delay, &clock, end), length);
    }
}
END_TEST

START_TEST(all_of_a_stall_counts_once_for_each_exchange)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay first = opened_at(&clock, ms(900));
    struct proxy_delay second = opened_at(&clock, ms(900));
    ck_assert_int_eq(proxy_delay_settle(&first, &clock, ms(1251)), ms(251));
    ck_assert_int_eq(proxy_delay_settle(&second, &clock, ms(1260)), ms(251));
    ck_assert_int_eq(proxy_delay_settle(&first, &clock, ms(1270)), 0);
}
END_TEST

/* The others' input waits while the loop works through one long turn. */
START_TEST(work_on_one_exchange_is_no_beat_for_another)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay busy = opened_at(&clock, ms(1000));
    struct proxy_delay waiting = opened_at(&clock, ms(1000));
    for (int at = 1010; at < 1600; at += 10) {
        proxy_delay_settle(&busy, &clock, ms(at));
    }
    ck_assert_int_eq(proxy_delay_settle(&waiting, &clock, ms(1600)), ms(600));
}
END_TEST

START_TEST(a_stall_before_the_exchange_is_not_its_own)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay delay = opened_at(&clock, ms(3000));
    ck_assert_int_eq(proxy_delay_settle(&delay, &clock, ms(3020)), 0);
}
END_TEST

START_TEST(the_delay_never_exceeds_the_time_that_passed)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay delay = opened_at(&clock, ms(1040));
    ck_assert_int_eq(proxy_delay_settle(&delay, &clock, ms(1140)), ms(100));
}
END_TEST

START_TEST(a_stall_within_a_pause_counts_once)
{
    struct stall_clock clock = {.beat_at = ms(1000)};
    struct proxy_delay delay = opened_at(&clock, ms(900));
    delay.paused = true;
    ck_assert_int_eq(proxy_delay_settle(&delay, &clock, ms(2000)), ms(1100));
    delay.paused = false;
    ck_assert_int_eq(proxy_delay_settle(&delay, &clock, ms(2020)), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_beat_that_is_a_little_late_is_no_stall);
    tcase_add_loop_test(tests, a_stall_counts_in_full_wherever_it_begins, 0,
                        BEAT_INTERVAL / MILLISECOND);
    tcase_add_test(tests, all_of_a_stall_counts_once_for_each_exchange);
    tcase_add_test(tests, work_on_one_exchange_is_no_beat_for_another);
    tcase_add_test(tests, a_stall_before_the_exchange_is_not_its_own);
    tcase_add_test(tests, the_delay_never_exceeds_the_time_that_passed);
    tcase_add_test(tests, a_stall_within_a_pause_counts_once);
}
