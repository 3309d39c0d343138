#include "proxy/sinks/metrics/metrics.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

/* A scrape may read one shard before an exchange opens there, and the next after it has closed. */
START_TEST(a_close_seen_without_its_open_leaves_no_stream_active)
{
    struct metrics *metrics = metrics_new(2);
    metrics_count_open(metrics_shard(metrics, 1), -1);
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    metrics_print(metrics, 0, out);
    fclose(out);
    ck_assert(strstr(page, "\nagui_streams_active 0\n"));
    free(page);
    metrics_free(metrics);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_close_seen_without_its_open_leaves_no_stream_active);
}
