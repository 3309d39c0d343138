/* Small values that the core reads, and text on its way to a person. */
#include "core/base/iso8601.h"
#include "core/base/show.h"
#include "core/decode/media_type.h"
#include "core/json/pointer.h"
#include "proxy/system/terminal.h"
#include "support/reports.h"
#include "text/parts.h"

#include <stdlib.h>
#include <time.h>

/* Neither case nor a further parameter changes a type, and a range that names the type decides. */
void fuzz_media_type(struct slice input) {
    char *header = take_text(&input);
    enum media_type type = media_type_of(header);
    bool admits = accept_admits(header, MEDIA_TYPE_SSE);
    for (char *c = header; *c; c++) {
        *c = (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    }
    REQUIRE(media_type_of(header) == type && accept_admits(header, MEDIA_TYPE_SSE) == admits);
    char *longer = NULL;
    REQUIRE(asprintf(&longer, "%s; charset=utf-8", header) > 0 && media_type_of(longer) == type);
    free(longer);
    REQUIRE(asprintf(&longer, "%s," MEDIA_TYPE_SSE ";q=0", header) > 0);
    REQUIRE(strcasestr(header, MEDIA_TYPE_SSE) || !accept_admits(longer, MEDIA_TYPE_SSE));
    free(longer);
    free(header);
}

/* What we accept, the C library must read as the same moment. */
void fuzz_date(struct slice input) {
    struct slice exact = copy_of(input);
    int64_t unix_ms = iso8601_unix_ms(exact);
    copy_free(exact);
    char *text = take_text(&input);
    if (unix_ms) {
        struct tm fields = {0};
        const char *rest = strptime(text, "%Y-%m-%dT%H:%M", &fields);
        rest = rest && *rest == ':' ? strptime(rest, ":%S", &fields) : rest;
        rest = rest ? strptime(rest + strspn(rest, ".0123456789"), "%z", &fields) : NULL;
        REQUIRE(rest && !*rest);
        long seconds_east = fields.tm_gmtoff;
        REQUIRE(unix_ms == (timegm(&fields) - seconds_east) * 1000);
    }
    free(text);
}

void fuzz_escaping(struct slice input) {
    struct shown shown = show(input);
    REQUIRE(is_utf8(slice_of(shown.text)) && !has_control(slice_of(shown.text), ""));
    char copy[32];
    copy_as_utf8(copy, sizeof copy, input);
    REQUIRE(is_utf8(slice_of(copy)));
    struct pointer pointer = {0};
    pointer_push_key(&pointer, input);
    pointer_push_key(&pointer, input);
    REQUIRE(is_utf8(slice_of(pointer.text)) && pointer_is_valid(slice_of(pointer.text)));

    char *text = take_text(&input);
    char *printed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&printed, &size);
    REQUIRE(out);
    terminal_print_safe(out, text);
    REQUIRE(fclose(out) == 0);
    REQUIRE(is_utf8(slice_of(printed)) && !has_control(slice_of(printed), ""));
    free(printed);
    free(text);
}

void fuzz_report(struct slice input) {
    uint8_t format = take_byte(&input);
    const char *cause = NULL;
    agui_report *report = agui_report_from_json(input.data, input.size, &cause);
    REQUIRE(!report == (cause != NULL));
    if (report) {
        require_sound_rendering(report, format);
    }
    agui_report_free(report);
}
