/* Thread memory holds a request against the right exchange, or against none. */
#include "core/base/slice.h"
#include "support/suite.h"

#include <agui/validate.h>
#include <stdio.h>

enum { LIFETIME = 1000, LARGE_BYTES = 70 * 1024 };

static agui_config *config;
static agui_threads *threads;
static agui_time clock_time;

static void set_up(size_t max_threads) {
    static const unsigned char key[16];
    config = agui_config_new();
    threads = agui_threads_new(max_threads, LIFETIME, key);
    clock_time = 0;
}

static void tear_down(void) {
    agui_threads_free(threads);
    agui_config_free(config);
}

/* Run N of a thread ends in interrupt N, and gives its one message the encrypted value N. */
struct exchange {
    const char *agent;
    const char *thread; /* "t" if NULL */
    int run;
    int answers; /* the run whose interrupt and value the request sends back */
    bool is_large;
    bool is_wrapped;

    bool lags;
    int thread_rules_skipped;
    agui_validator *validator;
    agui_time asked_at;
    agui_time ended_at;
    char faults[128]; /* the client's */
    const char *skip;
};

#define ALL_FAULTS "AGUI1002 AGUI1806 AGUI1702 AGUI1703 "

static void note_fault(void *user, const agui_finding *finding) {
    struct exchange *x = user;
    size_t used = strlen(x->faults);
    if (finding->blames == AGUI_BLAME_CLIENT) {
        snprintf(x->faults + used, sizeof x->faults - used, "%s ", finding->rule->id);
    }
}

static void note_skip(void *user, size_t reason, const char *detail) {
    (void)detail;
    ((struct exchange *)user)->skip = agui_skip_reason_name(reason);
}

static void note_skipped_rule(void *user, const agui_rule *rule, const char *reason) {
    (void)reason;
    ((struct exchange *)user)->thread_rules_skipped +=
        strstr("AGUI1002 AGUI1702 AGUI1703 AGUI1704 AGUI1806", rule->id) != NULL;
}

/* Gives all of the request but its end. */
static void arrive(struct exchange *x) {
    static const agui_callbacks callbacks = {.on_finding = note_fault, .on_skip = note_skip};
    static char request[LARGE_BYTES + 1024];
    x->thread = x->thread ? x->thread : "t";
    int size = snprintf(
        request, sizeof request,
        "%s{\"runId\":\"%d\",\"threadId\": \"%s\",%*s\"messages\":[{\"id\":\"m\",\"role\":"
        "\"reasoning\",\"content\":\"\",\"encryptedValue\":\"%d\"}],"
        "\"resume\":[{\"interruptId\":\"%d\",\"status\":\"resolved\"}]}%s",
        x->is_wrapped ? "{\"method\":\"agent/run\",\"body\":" : "", x->run, x->thread,
        x->is_large ? LARGE_BYTES : 0, "", x->answers, x->answers, x->is_wrapped ? "}" : "");
    x->validator = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, x);
    agui_validator_use_threads(x->validator, threads, 0);
    agui_validator_name_agent(x->validator, x->agent);
    agui_validator_request_body(x->validator, request, (size_t)size);
    x->asked_at = ++clock_time;
    x->ended_at = ++clock_time;
}

static void judge_request(struct exchange *x) {
    agui_validator_request_end(x->validator, x->asked_at);
}

static void judge_response(struct exchange *x) {
    char body[1024];
    int size = snprintf(
        body, sizeof body,
        "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"%s\",\"runId\":\"%d\"}\n\n"
        "data: {\"type\":\"REASONING_ENCRYPTED_VALUE\",\"subtype\":\"message\",\"entityId\":\"m\","
        "\"encryptedValue\":\"%d\"}\n\n"
        "data: {\"type\":\"RUN_FINISHED\",\"threadId\":\"%s\",\"runId\":\"%d\",\"outcome\":"
        "{\"type\":\"interrupt\",\"interrupts\":[{\"id\":\"%d\",\"reason\":\"x\"}]}}\n\n",
        x->thread, x->run, x->run, x->thread, x->run, x->run);
    agui_validator_response_head(x->validator, 200, "text/event-stream", NULL, false, x->asked_at);
    agui_validator_feed(x->validator, body, (size_t)size, x->ended_at);
    agui_validator_finish(x->validator, AGUI_ENDING_COMPLETE, x->ended_at);
    agui_validator_skipped(x->validator, note_skipped_rule, x);
    agui_validator_free(x->validator);
}

static struct exchange play(struct exchange x) {
    arrive(&x);
    judge_request(&x);
    judge_response(&x);
    return x;
}

static void assert_judged(struct exchange x, const char *faults) {
    ck_assert_str_eq(x.faults, faults);
    ck_assert_pstr_eq(x.skip, NULL);
}

static void assert_skipped(struct exchange x) {
    ck_assert_str_eq(x.faults, "");
    ck_assert_pstr_eq(x.skip, "thread_order");
    ck_assert_int_eq(x.thread_rules_skipped, 5);
}

START_TEST(each_agent_has_its_own_threads)
{
    static const char *const agents[] = {"a", "b", "", NULL};
    set_up(COUNT_OF(agents));
    for (size_t i = 0; i < 2 * COUNT_OF(agents); i++) {
        assert_judged(play((struct exchange){.agent = agents[i % COUNT_OF(agents)], .run = 1}),
                      i < COUNT_OF(agents) ? "" : ALL_FAULTS);
    }
    tear_down();
}
END_TEST

START_TEST(agents_share_one_limit)
{
    set_up(1);
    play((struct exchange){.agent = "a", .run = 1});
    play((struct exchange){.agent = "b", .run = 1});
    assert_judged(play((struct exchange){.agent = "a", .run = 1}), "");
    tear_down();
}
END_TEST

/* Each turn of a conversation comes, has its request judged, and has its response judged. */
enum { TURNS = 4, STEPS_EACH = 3 };

/* The moves name the turn that takes its next step. A step that does not follow at once lags. */
static void play_in_order(const int *moves, bool has_fault) {
    struct exchange turns[TURNS] = {0};
    int steps[TURNS] = {0};
    bool has_lag = false;
    set_up(1);
    for (int i = 0; i < TURNS * STEPS_EACH; i++) {
        int turn = moves[i];
        struct exchange *x = &turns[turn];
        int step = steps[turn]++;
        if (step == 0) {
            bool is_faulty = has_fault && turn == TURNS - 1;
            *x = (struct exchange){.run = turn + !is_faulty, .answers = is_faulty ? 0 : turn};
            arrive(x);
        } else {
            (step == 1 ? judge_request : judge_response)(x);
        }
        if (step < 2 && moves[i + 1] != turn && !x->lags) {
            has_lag = x->lags = true;
            for (int waiting = step; waiting < 2; waiting++) {
                agui_validator_note_lag(x->validator);
            }
        }
    }
    for (int turn = 0; turn < TURNS - has_fault; turn++) {
        ck_assert_str_eq(turns[turn].faults, "");
        ck_assert(has_lag || !turns[turn].skip);
    }
    const struct exchange *last = &turns[TURNS - 1];
    if (has_fault && !(has_lag && last->skip)) {
        assert_judged(*last, ALL_FAULTS);
    }
    tear_down();
}

static int play_every_order(int *moves, int *steps, int count, bool has_fault) {
    if (count == TURNS * STEPS_EACH) {
        play_in_order(moves, has_fault);
        return 1;
    }
    int orders = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        if (steps[turn] < STEPS_EACH && (turn == 0 || steps[turn - 1] > 0)) {
            moves[count] = turn;
            steps[turn]++;
            orders += play_every_order(moves, steps, count + 1, has_fault);
            steps[turn]--;
        }
    }
    return orders;
}

START_TEST(no_order_of_judging_makes_a_fault_or_hides_one_silently)
{
    int moves[TURNS * STEPS_EACH];
    int steps[TURNS] = {0};
    ck_assert_int_eq(play_every_order(moves, steps, 0, _i), 15400);
}
END_TEST

START_TEST(a_large_request_that_waits_puts_only_its_own_thread_in_doubt)
{
    set_up(2);
    play((struct exchange){.run = 1});
    play((struct exchange){.thread = "other", .run = 1});
    struct exchange large = {.run = 2, .answers = 1, .is_large = true, .is_wrapped = _i};
    arrive(&large);
    ck_assert(!agui_validator_request_end_quickly(large.validator, large.asked_at));

    struct exchange other = {.thread = "other", .run = 1};
    arrive(&other);
    ck_assert(agui_validator_request_end_quickly(other.validator, other.asked_at));
    judge_response(&other);
    assert_judged(other, ALL_FAULTS);

    assert_skipped(play((struct exchange){.run = 3, .answers = 2}));
    judge_request(&large);
    judge_response(&large);
    assert_skipped(large);
    assert_judged(play((struct exchange){.run = 3}), ALL_FAULTS);
    tear_down();
}
END_TEST

START_TEST(a_request_of_no_known_thread_puts_only_its_own_agent_in_doubt)
{
    set_up(3);
    play((struct exchange){.agent = "a", .run = 1});
    play((struct exchange){.agent = "b", .run = 1});
    struct exchange waiting = {.agent = "a", .thread = "other"};
    arrive(&waiting);
    agui_validator_note_lag(waiting.validator);
    assert_skipped(play((struct exchange){.agent = "a", .run = 2}));
    assert_judged(play((struct exchange){.agent = "b", .run = 1}), ALL_FAULTS);
    agui_validator_free(waiting.validator);
    assert_judged(play((struct exchange){.agent = "a", .run = 2}), ALL_FAULTS);
    tear_down();
}
END_TEST

START_TEST(a_request_that_waits_for_its_threads_last_exchange_is_judged)
{
    set_up(1);
    struct exchange slow = {.run = 1};
    arrive(&slow);
    judge_request(&slow);
    agui_validator_note_lag(slow.validator);
    struct exchange next = {.run = 1};
    arrive(&next);
    ck_assert(!agui_validator_request_end_quickly(next.validator, next.asked_at));
    judge_response(&slow);
    judge_request(&next);
    judge_response(&next);
    assert_judged(next, ALL_FAULTS);
    tear_down();
}
END_TEST

START_TEST(a_request_is_not_held_against_an_exchange_that_ended_after_it_came)
{
    set_up(1);
    struct exchange first = {.run = 1};
    struct exchange second = {.run = 2};
    arrive(&first);
    judge_request(&first);
    arrive(&second);
    agui_validator_note_lag(second.validator);
    first.ended_at = second.ended_at;
    judge_response(&first);
    judge_request(&second);
    judge_response(&second);
    assert_judged(second, "");
    tear_down();
}
END_TEST

START_TEST(a_late_exchange_leaves_nothing_on_a_thread_that_was_forgotten)
{
    set_up(1);
    struct exchange late = {.run = 1};
    arrive(&late);
    agui_validator_note_lag(late.validator);
    play((struct exchange){.run = 2, .answers = 1});
    play((struct exchange){.thread = "other"});
    judge_request(&late);
    judge_response(&late);
    assert_judged(play((struct exchange){.run = 3, .answers = 2}), "");
    tear_down();
}
END_TEST

START_TEST(an_unread_request_casts_doubt_before_its_response_is_judged)
{
    bool is_abandoned = _i;
    set_up(3);
    play((struct exchange){.run = 1});
    play((struct exchange){.thread = "other", .run = 1});
    play((struct exchange){.agent = "b", .run = 1});
    struct exchange unread = {.run = 2, .answers = 1};
    arrive(&unread);
    agui_validator_note_gap(unread.validator);
    judge_request(&unread);
    assert_skipped(play((struct exchange){.run = 3, .answers = 2}));
    assert_judged(play((struct exchange){.thread = "other", .run = 2, .answers = 1}), "");
    if (is_abandoned) {
        agui_validator_finish(unread.validator, AGUI_ENDING_ABANDONED, unread.ended_at);
    }
    judge_response(&unread);
    assert_judged(play((struct exchange){.thread = "other", .run = 4, .answers = 3}), "");
    assert_judged(play((struct exchange){.agent = "b", .run = 1}), ALL_FAULTS);
    tear_down();
}
END_TEST

static const struct {
    const char *method;
    const char *type;
    bool may_be_run;
} uploads[] = {
    {"POST", "application/json", true},
    {"POST", "application/octet-stream", false},
    {"PUT", "application/json", false},
};

START_TEST(an_upload_that_cannot_be_decoded_casts_doubt_only_if_it_may_be_a_run)
{
    static const agui_callbacks callbacks = {0};
    set_up(1);
    play((struct exchange){.run = 1});
    agui_validator *upload = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, NULL);
    agui_validator_use_threads(upload, threads, 0);
    agui_validator_request_head(upload, uploads[_i].method, "/", uploads[_i].type, "aws-chunked",
                                NULL);
    agui_validator_request_end(upload, clock_time);
    if (uploads[_i].may_be_run) {
        assert_skipped(play((struct exchange){.run = 3, .answers = 2}));
    } else {
        assert_judged(play((struct exchange){.run = 1}), ALL_FAULTS);
    }
    agui_validator_free(upload);
    tear_down();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_agent_has_its_own_threads);
    tcase_add_test(tests, agents_share_one_limit);
    tcase_add_loop_test(tests, no_order_of_judging_makes_a_fault_or_hides_one_silently, 0, 2);
    tcase_add_loop_test(tests, a_large_request_that_waits_puts_only_its_own_thread_in_doubt, 0, 2);
    tcase_add_test(tests, a_request_of_no_known_thread_puts_only_its_own_agent_in_doubt);
    tcase_add_test(tests, a_request_that_waits_for_its_threads_last_exchange_is_judged);
    tcase_add_test(tests, a_request_is_not_held_against_an_exchange_that_ended_after_it_came);
    tcase_add_test(tests, a_late_exchange_leaves_nothing_on_a_thread_that_was_forgotten);
    tcase_add_loop_test(tests, an_unread_request_casts_doubt_before_its_response_is_judged, 0, 2);
    tcase_add_loop_test(tests, an_upload_that_cannot_be_decoded_casts_doubt_only_if_it_may_be_a_run,
                        0, COUNT_OF(uploads));
}
