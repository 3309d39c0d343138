#include "config/path_pattern.h"

#include "core/base/slice.h"

#include <fnmatch.h>
#include <stdio.h>

#define ALL_BELOW "/**"

enum { MAX_PATTERN_BYTES = 512 };

static struct slice stem_of(const char *pattern) {
    struct slice stem = slice_of(pattern);
    stem.size -= slice_ends_with(stem, SLICE(ALL_BELOW)) ? strlen(ALL_BELOW) : 0;
    return stem;
}

bool path_pattern_matches(const char *pattern, const char *path) {
    struct slice stem = stem_of(pattern);
    char glob[MAX_PATTERN_BYTES + 1];
    snprintf(glob, sizeof glob, "%.*s", (int)stem.size, stem.data);
    int reach = pattern[stem.size] ? FNM_LEADING_DIR : 0;
    return fnmatch(glob, path, FNM_PATHNAME | FNM_NOESCAPE | reach) == 0;
}

const char *path_pattern_find_fault(const char *pattern) {
    for (const char *c = pattern; *c; c++) {
        if (*c <= ' ' || *c > '~') {
            return "has a character that clients send as %XX; write it so";
        }
    }
    struct slice stem = stem_of(pattern);
    bool has_parameter = strpbrk(pattern, "{[<") || strstr(pattern, "/:");
    return pattern[0] != '/'                       ? "does not begin with /"
           : strlen(pattern) > MAX_PATTERN_BYTES   ? "is longer than 512 bytes"
           : strpbrk(pattern, "?#")                ? "has a query or fragment, which play no part"
           : has_parameter                         ? "names a parameter; write * for one segment"
           : memmem(stem.data, stem.size, "**", 2) ? "has ** elsewhere than as its last segment"
                                                   : NULL;
}
