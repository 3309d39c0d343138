/* A disk that hangs holds up no caller, and lets only so many captures wait. */
#include "config/load.h"
#include "proxy/observe/context.h"
#include "proxy/sinks/metrics/metrics.h"
#include "proxy/sinks/table.h"
#include "proxy/system/host.h"
#include "support/suite.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t disk_is_busy;
static sem_t disk_may_go_on;

/* Stands in for the C library's. It fails in the end, so that no file is left. */
int fdatasync(int descriptor) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    (void)descriptor;
    sem_post(&disk_is_busy);
    sem_wait(&disk_may_go_on);
    sem_post(&disk_may_go_on);
    errno = ENOSPC;
    return -1;
}

static void add_captures(struct observer_context *context, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct record *record = record_new(&context->records);
        ck_assert(record);
        record_begin(record, "POST", "/", "id", 1);
        record->settings = "{}";
        record->transcriber = transcriber_new(&context->records.transcripts, 1);
        FOR_SINKS_WITH(open, &context->sinks) {
            sink->row->open(SINK_CALL(sink, record));
        }
        record_add_step(record, &(struct step){STEP_REQUEST_HEAD, .method = "POST", .target = "/"});
        record_add_step(record, &(struct step){STEP_END, .time = 1});
        record_end(record, &(agui_summary){.reason = "not_ag_ui", .warnings = 1}, 200, 1);
        sinks_close(&context->sinks, record);
    }
}

static void assert_metric(const struct metrics *metrics, const char *line) {
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    metrics_print(metrics, 0, out);
    fclose(out);
    ck_assert_msg(strstr(page, line), "no %s", line);
    free(page);
}

START_TEST(captures_past_the_queue_are_counted)
{
    char folder[] = P_tmpdir "/agui-captures-XXXXXX";
    ck_assert(mkdtemp(folder));
    char *arguments[] = {"serve",       "--upstream", "http://agent.test", "--capture", folder,
                         "--log-level", "error"};
    struct settings settings;
    ck_assert_int_eq(
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments), arguments),
        SETTINGS_OK);
    sem_init(&disk_is_busy, 0, 0);
    sem_init(&disk_may_go_on, 0, 0);
    static struct observer_context context;
    ck_assert(observer_context_init(&context, &settings, SINK_TABLE));
    const struct metrics *metrics = sinks_find(&context.sinks, &metrics_sink);

    add_captures(&context, 1);
    sem_wait(&disk_is_busy);
    add_captures(&context, 1024 + 3);
    ck_assert_uint_gt(context.records.transcripts.used_bytes,
                      1025 * (sizeof(struct record) + sizeof(struct transcriber)));
    assert_metric(metrics, "agui_captures_failed_total{reason=\"backlog\"} 3\n");
    sem_post(&disk_may_go_on);
    sinks_flush(&context.sinks);
    assert_metric(metrics, "agui_captures_failed_total{reason=\"write_failed\"} 1025\n");
    ck_assert_uint_eq(context.records.transcripts.used_bytes, 0);
    ck_assert_int_eq(rmdir(folder), 0);

    observer_context_fini(&context);
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, captures_past_the_queue_are_counted);
}
