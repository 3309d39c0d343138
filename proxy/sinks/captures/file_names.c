#include "proxy/sinks/captures/file_names.h"

#include "proxy/system/clock.h"
#include "proxy/system/random.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#define TWO_DIGITS "[0-9][0-9]"
#define SIX_DIGITS TWO_DIGITS TWO_DIGITS TWO_DIGITS
#define FOUR_HEX "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define STEM_PATTERN                                                                               \
    "capture-" TWO_DIGITS SIX_DIGITS "T" SIX_DIGITS "." SIX_DIGITS "Z-" FOUR_HEX FOUR_HEX

struct file_names file_names_at(agui_time time) {
    time_t seconds = (time_t)(time / SECOND);
    struct tm utc;
    char date[sizeof "20001231T235959"];
    strftime(date, sizeof date, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
    uint32_t lot = 0; /* will do without random bytes: a name that is taken is refused */
    random_fill(&lot, sizeof lot);
    char stem[CAPTURE_NAME_BYTES - sizeof "..part"];
    snprintf(stem, sizeof stem, "capture-%s.%06dZ-%08" PRIx32, date, (int)(time % SECOND), lot);
    struct file_names names;
    snprintf(names.capture, sizeof names.capture, "%s.json", stem);
    snprintf(names.draft, sizeof names.draft, ".%s.part", stem);
    return names;
}

bool is_capture_name(const char *name) {
    return fnmatch(STEM_PATTERN ".json", name, 0) == 0;
}

bool is_draft_name(const char *name) {
    return fnmatch("." STEM_PATTERN ".part", name, 0) == 0;
}
