#include "proxy/sinks/metrics/process.h"

#include "proxy/system/clock.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void measure_memory(struct process_figures *figures) {
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file) {
        return;
    }
    char line[128];
    if (fgets(line, sizeof line, file)) {
        double page_bytes = (double)sysconf(_SC_PAGESIZE);
        char *rest = NULL;
        figures->virtual_bytes = strtod(line, &rest) * page_bytes;
        figures->resident_bytes = strtod(rest, NULL) * page_bytes;
    }
    fclose(file);
}

static double count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        return -1;
    }
    double count = -1; /* one is the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

struct process_figures process_measure(void) {
    struct rlimit limit;
    struct process_figures figures = {
        .cpu_seconds = (double)clock_read(CLOCK_PROCESS_CPUTIME_ID) / SECOND,
        .resident_bytes = -1,
        .virtual_bytes = -1,
        .open_descriptors = count_descriptors(),
        .max_descriptors = getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (double)limit.rlim_cur : -1,
    };
    measure_memory(&figures);
    return figures;
}
