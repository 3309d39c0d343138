/* A disk that hangs holds up no caller, and lets only so many captures wait. */
#include "config/load.h"
#include "proxy/sinks/captures/captures.h"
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

static void add_captures(struct captures *captures, size_t count) {
    const struct fields none = fields_with_limit(0);
    const struct log_subject subject = {"id", "POST", "/", "/"};
    const agui_summary summary = {.validated = true, .warnings = 1};
    for (size_t i = 0; i < count; i++) {
        struct recording *recording =
            recording_new(captures_budget(captures), "POST", "/", &none, 0);
        recording_finish(recording, AGUI_ENDING_COMPLETE, 0);
        captures_add(captures, recording, "{}", &subject,
                     &(struct log_exchange){.summary = &summary}, 0);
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

START_TEST(captures_past_the_backlog_are_counted)
{
    char folder[] = P_tmpdir "/agui-captures-XXXXXX";
    ck_assert(mkdtemp(folder));
    char *arguments[] = {"serve", "--capture", folder, "--log-level", "error"};
    struct settings settings;
    ck_assert_int_eq(settings_load(&settings, COMMAND_SERVE, COUNT_OF(arguments), arguments),
                     SETTINGS_OK);
    sem_init(&disk_is_busy, 0, 0);
    sem_init(&disk_may_go_on, 0, 0);
    struct log *log = log_open(&settings);
    struct metrics *metrics = metrics_new(1);
    struct captures *captures = captures_start(&settings, log, metrics, NULL);

    add_captures(captures, 1);
    sem_wait(&disk_is_busy);
    add_captures(captures, 1024 + 3);
    assert_metric(metrics, "agui_captures_failed_total{reason=\"backlog\"} 3\n");
    sem_post(&disk_may_go_on);
    captures_stop(captures);
    assert_metric(metrics, "agui_captures_failed_total{reason=\"write_failed\"} 1025\n");
    ck_assert_int_eq(rmdir(folder), 0);

    metrics_free(metrics);
    log_close(log);
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, captures_past_the_backlog_are_counted);
}
