/* The file forms of `check`, read at once against read in pieces, as from a slow pipe.
 * Input: a seed for the cuts, a report format, a limit on events (0 for the default), and the file.
 */
#include "proxy/cmd/check/forms.h"
#include "config/load.h"
#include "config/overrides.h"
#include "support/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_LISTED_FINDINGS = 20, EVENT_LIMIT_UNIT_BYTES = 4 };

static struct cutter read_cutter;

/* The linker sends the program's calls of read() here. */
ssize_t __real_read(int descriptor, void *room, size_t size);
ssize_t __wrap_read(int descriptor, void *room, size_t size);
ssize_t __wrap_read(int descriptor, void *room, size_t size) {
    return __real_read(descriptor, room, cutter_next_size(&read_cutter, size));
}

/* Returns the report as JSON, or the failure, for the caller to free. */
static char *inspect(const struct settings *settings, const char *path, struct cutter cutter,
                     uint8_t format) {
    struct inspection inspection = {
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new("recording", MAX_LISTED_FINDINGS),
        .format = AGUI_FORMAT_GROUPED, /* prints nothing on the way */
        .progress.due_at = INT64_MAX,
    };
    REQUIRE(inspection.config && inspection.report);
    read_cutter = cutter;
    bool is_done = forms_inspect(&inspection, path);
    read_cutter = (struct cutter){0};
    REQUIRE(is_done == !inspection.failure[0]);
    char *json = is_done ? agui_report_render(inspection.report, AGUI_FORMAT_JSON, false) : NULL;
    if (is_done && cutter.longest) {
        require_sound_rendering(inspection.report, format);
    }
    char *result = strdup(json ? json : inspection.failure);
    agui_string_free(json);
    inspection_fini(&inspection);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice input = {(const char *)data, size};
    struct cutter cutter = cutter_of(take_byte(&input));
    uint8_t format = take_byte(&input);
    size_t event_limit = EVENT_LIMIT_UNIT_BYTES * (size_t)take_byte(&input);

    char limit_flag[64];
    snprintf(limit_flag, sizeof limit_flag, "--max-event-bytes=%zu", event_limit);
    char *arguments[] = {"check", limit_flag};
    struct settings settings;
    REQUIRE(settings_load(&settings, COMMAND_CHECK, event_limit ? 2 : 1, arguments) == SETTINGS_OK);

    int file = memfd_create("recording", 0);
    REQUIRE(file >= 0 && write(file, input.data, input.size) == (ssize_t)input.size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    char *whole = inspect(&settings, path, (struct cutter){0}, format);
    char *split = inspect(&settings, path, cutter, format);
    require_same(slice_of(whole), slice_of(split));

    free(whole);
    free(split);
    close(file);
    settings_fini(&settings);
    return 0;
}
