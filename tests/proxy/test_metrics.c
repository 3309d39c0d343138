#include "config/load.h"
#include "proxy/observe/context.h"
#include "proxy/sinks/metrics/metrics.h"
#include "proxy/system/host.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

/* A scrape may read one shard before an exchange opens there, and the next after it has closed. */
START_TEST(a_close_seen_without_its_open_leaves_no_stream_active)
{
    char *arguments[] = {"serve", "--upstream", "http://agent.test"};
    struct settings settings;
    ck_assert_int_eq(
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments), arguments),
        SETTINGS_OK);
    static struct observer_context context;
    ck_assert(
        observer_context_init(&context, &settings, (const struct sink *[]){&metrics_sink, NULL}));
    struct record *record = record_new(&context.records);
    ck_assert(record);
    record->thread_slot = 1;
    sinks_close(&context.sinks, record);
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    metrics_print(sinks_find(&context.sinks, &metrics_sink), 0, out);
    fclose(out);
    ck_assert(strstr(page, "\nagui_streams_active 0\n"));
    free(page);
    observer_context_fini(&context);
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_close_seen_without_its_open_leaves_no_stream_active);
}
