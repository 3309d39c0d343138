/* The file forms of `check`, read at once against read in pieces, as from a slow pipe.
 * Input: a seed for the cuts, a report format, a limit on events (0 for the default), and the file.
 */
#include "core/readers/forms.h"
#include "config/load.h"
#include "core/settings/overrides.h"
#include "support/memory_host.h"
#include "support/reports.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_LISTED_FINDINGS = 20, EVENT_LIMIT_UNIT_BYTES = 4 };

/* Returns the report as JSON, or the failure, for the caller to free. */
static char *inspect(const struct core_settings *settings, struct slice text, struct cutter cutter,
                     uint8_t format) {
    struct inspection inspection = {
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new("recording", MAX_LISTED_FINDINGS),
        .format = AGUI_FORMAT_GROUPED, /* prints nothing on the way */

    };
    REQUIRE(inspection.config && inspection.report);
    *(struct memory_file *)settings->host->user = (struct memory_file){text, cutter};
    bool is_done = forms_inspect(&inspection, "recording");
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
    agui_host host = memory_host(&(struct memory_file){0});
    REQUIRE(settings_load(&settings, &host, COMMAND_CHECK, event_limit ? 2 : 1, arguments) ==
            SETTINGS_OK);

    char *whole = inspect(&settings.core, input, (struct cutter){0}, format);
    char *split = inspect(&settings.core, input, cutter, format);
    require_same(slice_of(whole), slice_of(split));

    free(whole);
    free(split);

    settings_fini(&settings);
    return 0;
}
