#include "proxy/admin/page_files.h"

#include "core/base/slice.h"
#include "proxy/system/asset.h"

/* The files of page/ */
extern const struct asset live_assets[];

#define PREFIX "/live/"

static const struct {
    const char *extension;
    const char *type;
} asset_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const struct asset *find_asset(const char *path) {
    for (const struct asset *asset = live_assets; asset->name; asset++) {
        bool is_here = strcmp(asset->name, "index.html") == 0
                           ? strcmp(path, "/") == 0
                           : slice_starts_with(slice_of(path), SLICE(PREFIX)) &&
                                 strcmp(path + strlen(PREFIX), asset->name) == 0;
        if (is_here) {
            return asset;
        }
    }
    return NULL;
}

static struct answer print_file(const struct request *request) {
    const struct asset *asset = find_asset(request->path);
    struct answer answer = {MHD_HTTP_OK, .content_type = "application/octet-stream"};
    for (size_t i = 0; i < COUNT_OF(asset_types); i++) {
        if (slice_ends_with(slice_of(asset->name), slice_of(asset_types[i].extension))) {
            answer.content_type = asset_types[i].type;
        }
    }
    fwrite(asset->bytes, 1, asset->size, request->out);
    return answer;
}

const struct page *page_file_at(const char *path) {
    static const struct page any_file = {NULL, print_file, PAGE_GUARDED};
    return find_asset(path) ? &any_file : NULL;
}
