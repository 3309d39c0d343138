#include "core/command/own_files.h"

#include "core/host/read_file.h"

enum { START_BYTES = 1024 };

/* Without blanks, which a formatter may change. */
static const struct {
    const char *text;
    enum file_kind kind;
} openings[] = {
    {"{\"tool\":{\"name\":\"agui-proxy\"", FILE_REPORT},
    {"{\"$schema\":\"https://docs.oasis-open.org/sarif/", FILE_REPORT},
    {"<?xmlversion=\"1.0\"encoding=\"UTF-8\"?><testsuitesname=\"agui-proxy\"", FILE_REPORT},
    {"{\"format\":\"agui-proxy-baseline\"", FILE_BASELINE},
    {"{\"rule\":\"AGUI", FILE_BASELINE},
};

static bool is_conflict_marker(struct slice line) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    return slice_find(slice_up_to(line, strlen(markers[0])), markers, COUNT_OF(markers)) <
           COUNT_OF(markers);
}

static enum file_kind kind_of_start(struct slice start, bool goes_on) {
    char packed[START_BYTES];
    size_t size = 0;
    for (struct slice rest = start; rest.data;) {
        struct slice line = slice_split(&rest, '\n');
        for (size_t i = 0; i < line.size && !is_conflict_marker(line); i++) {
            packed[size] = line.data[i];
            size += !is_blank(line.data[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (slice_starts_with((struct slice){packed, size}, slice_of(openings[i].text))) {
            return openings[i].kind;
        }
    }
    return size || goes_on ? FILE_FOREIGN : FILE_BLANK;
}

enum file_kind file_kind_of(const agui_host *host, const char *path) {
    if (describe_file(host, path).kind != AGUI_FILE_REGULAR) {
        return FILE_BLANK;
    }
    struct buffer start = buffer_with_limit(START_BYTES);
    bool is_whole = read_file(host, path, &start, &(struct cause){""});
    enum file_kind kind = is_whole || start.status == BUFFER_FULL
                              ? kind_of_start(buffer_slice(&start), !is_whole)
                              : FILE_FOREIGN;
    buffer_fini(&start);
    return kind;
}
