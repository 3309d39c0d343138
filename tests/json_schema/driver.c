/* Reads NUL-terminated tasks, {"schema", "value", "closed"}, from standard input, and prints a line
 * of JSON for each.
 * "check": what schema_apply() says, with and without on_misfit.
 * "starve": the verdicts under each limit and each failed allocation in turn.
 * "lint": the schema's first flaw. "keywords": the names in keyword_table. */
#include "allocator.h"
#include "core/json/scan.h"
#include "core/json_schema/explain.h"
#include "core/json_schema/lint.h"

#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_BYTES = 256 * 1024, AMPLE_BYTES = 64 << 20 };

static const char *const verdict_names[] = {"FITS", "UNSURE", "MISFITS"};
static const struct hash_key hash_key = {{1, 2}};

static void require(bool holds, const char *promise) {
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

/* One checker, and what it is given. */
struct trial {
    agui_budget budget;
    struct account account;
    struct checker checker;
    struct schema_document document;
    struct jvalue value;
    bool is_closed;
    long blocks_before;
    json_t *misfits; /* or NULL, if they are not kept */
    size_t explained;
};

static void trial_start(struct trial *trial, struct jvalue task) {
    *trial = (struct trial){.budget.max_bytes = SIZE_MAX / 2,
                            .account.budget = &trial->budget,
                            .value = jvalue_get(task, "value"),
                            .is_closed = jvalue_exists(jvalue_get(task, "closed")),
                            .blocks_before = live_blocks};
    trial->checker = checker_make(NULL, NULL, &hash_key, &trial->account, AMPLE_BYTES);
    schema_document_init(&trial->document, jvalue_get(task, "schema"), 0);
    checker_earn(&trial->checker, trial->value.size);
}

static void trial_end(struct trial *trial) {
    element_close(&trial->checker, &trial->document.root);
    require(trial->checker.patterns.count || !trial->checker.used_bytes, "elements are refunded");
    checker_fini(&trial->checker);
    require(trial->account.used_bytes == 0, "the account is settled");
    require(live_blocks == trial->blocks_before, "nothing leaks");
}

static void explain(void *context, const struct schema_misfit *misfit) {
    struct trial *trial = context;
    struct explanation explanation = schema_misfit_explain(&trial->checker, misfit);
    trial->explained += explanation.size > 0;
    if (trial->misfits) {
        json_t *entry =
            json_pack("{s:s, s:I, s:b, s:s}", "keyword", keyword_table[misfit->keyword].name,
                      "offset", (json_int_t)(misfit->value->value.start - trial->value.start),
                      "isInChoice", misfit->is_in_choice, "text", explanation.text);
        require(json_array_append_new(trial->misfits, entry) == 0, "an explanation is UTF-8");
    }
}

static enum verdict trial_run(struct trial *trial, bool explains) {
    struct element value = element_of(trial->value);
    struct check_options options = {explains ? explain : NULL, trial, trial->is_closed};
    trial->explained = 0;
    trial->checker.doubts = 0;
    enum verdict verdict = schema_apply(&trial->checker, &trial->document.root, &value, options);
    element_close(&trial->checker, &value);
    require(!explains || (verdict == MISFITS) == (trial->explained > 0), "MISFITS is explained");
    require(verdict != UNSURE || trial->checker.doubts, "UNSURE has a reason");
    return verdict;
}

static json_t *check_once(struct jvalue task, bool explains) {
    struct trial trial;
    trial_start(&trial, task);
    trial.misfits = json_array();
    int64_t allowed = trial.checker.work_left;
    enum verdict verdict = trial_run(&trial, explains);
    json_t *result =
        json_pack("{s:s, s:i, s:I, s:I, s:o}", "verdict", verdict_names[verdict], "doubts",
                  (int)trial.checker.doubts, "allowed", (json_int_t)allowed, "work",
                  (json_int_t)(allowed - trial.checker.work_left), "misfits", trial.misfits);
    trial_end(&trial);
    return result;
}

static json_t *check(struct jvalue task) {
    json_t *result = check_once(task, true);
    json_object_set_new(result, "probe", check_once(task, false));
    return result;
}

/* ---- Starving ------------------------------------------------------------------------------- */

enum shortage { OF_BYTES, OF_BUFFERS, OF_BUDGET, OF_WORK, OF_BLOCKS, SHORTAGE_COUNT };

static void ration(struct trial *trial, enum shortage shortage, long amount) {
    struct checker *checker = &trial->checker;
    checker->max_bytes = shortage == OF_BYTES ? (size_t)amount * 8 : AMPLE_BYTES;
    checker->scratch.limit = shortage == OF_BUFFERS ? (size_t)amount : AMPLE_BYTES;
    checker->evaluated.limit = checker->scratch.limit;
    trial->budget.max_bytes = shortage == OF_BUDGET ? (size_t)amount * 64 : SIZE_MAX / 2;
    checker->work_left = shortage == OF_WORK ? amount * 16 : CHECKER_FREE_WORK;
    allocations_left = shortage == OF_BLOCKS ? amount : -1;
}

/* Gives more each time, until it is enough. Returns a bit for each verdict, and in `*afterwards`
 * one for each that the same checker gave once the shortage was over. */
static unsigned starve_of(struct jvalue task, enum shortage shortage, bool explains,
                          unsigned *afterwards) {
    unsigned verdicts = 0;
    bool was_short = true;
    for (long amount = 0; was_short; amount++) {
        struct trial trial;
        trial_start(&trial, task);
        ration(&trial, shortage, amount);
        verdicts |= 1U << trial_run(&trial, explains);
        was_short = shortage == OF_BLOCKS ? allocations_left < 0
                                          : trial.checker.doubts & (DOUBT_LIMIT | DOUBT_NO_MEMORY);
        ration(&trial, SHORTAGE_COUNT, 0);
        *afterwards |= 1U << trial_run(&trial, explains);
        require(!(trial.checker.doubts & (DOUBT_LIMIT | DOUBT_NO_MEMORY)), "a shortage passes");
        trial_end(&trial);
    }
    return verdicts;
}

static json_t *names_of(unsigned verdicts) {
    json_t *names = json_array();
    for (enum verdict verdict = FITS; verdict <= MISFITS; verdict++) {
        if (verdicts >> verdict & 1) {
            json_array_append_new(names, json_string(verdict_names[verdict]));
        }
    }
    return names;
}

static json_t *starve(struct jvalue task) {
    static const char *const names[] = {"bytes", "buffers", "budget", "work", "blocks"};
    json_t *result = json_object();
    unsigned afterwards = 0;
    for (enum shortage shortage = 0; shortage < SHORTAGE_COUNT; shortage++) {
        unsigned verdicts = starve_of(task, shortage, false, &afterwards);
        verdicts |= starve_of(task, shortage, true, &afterwards);
        json_object_set_new(result, names[shortage], names_of(verdicts));
    }
    json_object_set_new(result, "afterwards", names_of(afterwards));
    return result;
}

/* ---- The other modes ------------------------------------------------------------------------ */

static json_t *lint(struct jvalue task) {
    struct trial trial;
    trial_start(&trial, task);
    struct schema_flaw flaw = schema_find_flaw(&trial.checker, &trial.document.root);
    trial_end(&trial);
    return flaw.problem
               ? json_pack("[s%, s]", flaw.place.start, (size_t)flaw.place.size, flaw.problem)
               : json_null();
}

static json_t *keywords(struct jvalue task) {
    (void)task;
    json_t *names = json_array();
    for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++) {
        json_array_append_new(names, json_string(keyword_table[keyword].name));
    }
    return names;
}

static void *serve(void *mode) {
    static const char *const names[] = {"check", "starve", "lint", "keywords"};
    static json_t *(*const answers[])(struct jvalue) = {check, starve, lint, keywords};
    size_t chosen = slice_find(slice_of(mode), names, COUNT_OF(names));
    require(chosen < COUNT_OF(names), "the mode is known");
    char *text = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getdelim(&text, &capacity, '\0', stdin)) > 0;) {
        struct scan_result scan = scan_json((struct slice){text, (size_t)size - 1}, SCAN_MAX_DEPTH);
        require(scan.status == SCAN_OK, "the task is JSON");
        json_t *answer = answers[chosen](scan.value);
        json_dumpf(answer, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
        json_decref(answer);
        putchar('\n');
    }
    free(text);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_attr_t small_stack;
    pthread_t thread;
    allocator_start();
    bool has_run = argc == 2 && pthread_attr_init(&small_stack) == 0 &&
                   pthread_attr_setstacksize(&small_stack, STACK_BYTES) == 0 &&
                   pthread_create(&thread, &small_stack, serve, argv[1]) == 0 &&
                   pthread_join(thread, NULL) == 0;
    allocator_stop();
    return has_run ? EXIT_SUCCESS : EXIT_FAILURE;
}
