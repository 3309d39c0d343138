#include "proxy/cmd/common/own_files.h"

#include "core/base/utf8.h"

#include <stdio.h>
#include <sys/stat.h>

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

static enum file_kind kind_of_start(struct slice start) {
    char packed[START_BYTES];
    size_t size = 0;
    for (struct slice rest = utf8_without_bom(start); rest.data;) {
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
    return size || start.size == START_BYTES ? FILE_FOREIGN : FILE_BLANK;
}

enum file_kind file_kind_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return FILE_BLANK;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        return FILE_FOREIGN;
    }
    char start[START_BYTES];
    size_t size = fread(start, 1, sizeof start, file);
    bool is_read = !ferror(file);
    fclose(file);
    return is_read ? kind_of_start((struct slice){start, size}) : FILE_FOREIGN;
}
