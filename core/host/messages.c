#include "core/host/messages.h"

#include "core/base/show.h"
#include "core/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LABEL_BYTES = 32, MESSAGE_BYTES = 1024 };

struct cause host_cause(const agui_host *host) {
    struct cause cause = {""};
    host->explain(host->user, cause.text, sizeof cause.text);
    return cause;
}

bool host_print(const agui_host *host, const char *text) {
    return host->print(host->user, AGUI_STREAM_OUTPUT, text, strlen(text));
}

int host_printf(const agui_host *host, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        return 0;
    }
    host_print(host, text);
    free(text);
    return size;
}

struct slice take_safe_character(struct slice *text, char escape[ESCAPE_BYTES]) {
    struct utf8_char next = utf8_read(*text);
    struct slice character = slice_up_to(*text, next.size);
    if (next.valid && next.code >= ' ' && next.code != 0x7F && !is_invisible(next.code)) {
        *text = slice_after(*text, next.size);
        return character;
    }
    /* The rest of an unsafe character is no longer UTF-8, so it is escaped in turn. */
    snprintf(escape, ESCAPE_BYTES, "\\x%02x", (unsigned char)character.data[0]);
    *text = slice_after(*text, 1);
    return slice_of(escape);
}

int host_tell(const agui_host *host, const char *label, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char line[LABEL_BYTES + ESCAPE_BYTES * MESSAGE_BYTES];
    snprintf(line, LABEL_BYTES, "%s: ", label);
    size_t size = strlen(line);
    for (struct slice rest = slice_of(message); rest.size;) {
        char escape[ESCAPE_BYTES];
        struct slice character = take_safe_character(&rest, escape);
        memcpy(line + size, character.data, character.size);
        size += character.size;
    }
    line[size++] = '\n';
    host->print(host->user, AGUI_STREAM_ERROR, line, size);
    return EXIT_TROUBLE;
}
