#include "proxy/http/dot_segments.h"

#include <string.h>
#include <strings.h>

/* Returns the next character that matters to a segment, decoded, and moves past it. */
static char take(const char **cursor) {
    static const struct {
        const char *escape;
        char meaning;
    } escapes[] = {{"%2e", '.'}, {"%2f", '/'}, {"%5c", '\\'}, {"%3b", ';'}};
    for (size_t i = 0; **cursor == '%' && i < sizeof escapes / sizeof *escapes; i++) {
        if (strncasecmp(*cursor, escapes[i].escape, strlen("%XX")) == 0) {
            *cursor += strlen("%XX");
            return escapes[i].meaning;
        }
    }
    return *(*cursor)++;
}

bool target_has_dot_segment(const char *target) {
    size_t dots = 0;
    bool is_all_dots = true;
    for (;;) {
        char c = take(&target);
        bool ends_path = c == '\0' || c == '?';
        bool is_separator = c == '/' || c == '\\';
        if ((ends_path || is_separator || c == ';') && is_all_dots && (dots == 1 || dots == 2)) {
            return true;
        }
        if (ends_path) {
            return false;
        }
        dots = is_separator ? 0 : dots + 1;
        is_all_dots = is_separator || (is_all_dots && c == '.');
    }
}
