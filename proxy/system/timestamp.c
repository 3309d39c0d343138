#include "proxy/system/timestamp.h"

#include <stdio.h>
#include <time.h>

struct timestamp timestamp_of(int64_t unix_ms) {
    time_t seconds = (time_t)(unix_ms / 1000);
    struct tm utc;
    struct timestamp stamp;
    size_t size =
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &utc));
    snprintf(stamp.text + size, sizeof stamp.text - size, ".%03dZ", (int)(unix_ms % 1000));
    return stamp;
}
