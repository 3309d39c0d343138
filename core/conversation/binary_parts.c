#include "core/conversation/binary_parts.h"

#include <stdlib.h>

/* Its strings are JSON. */
struct medium {
    struct jvalue type;
    struct jvalue source_type;
    struct jvalue value;
    struct jvalue mime_type;
    struct jvalue filename;
};

static fingerprint fingerprint_medium(struct context *ctx, const struct medium *medium) {
    fingerprint parts[] = {
        fingerprint_of(ctx, medium->type), fingerprint_of(ctx, medium->source_type),
        fingerprint_of(ctx, medium->value), fingerprint_of(ctx, medium->mime_type),
        fingerprint_of(ctx, medium->filename)};
    return fingerprint_text(ctx, BYTES_OF(parts));
}

static int compare_prints(const void *left, const void *right) {
    const fingerprint *a = left;
    const fingerprint *b = right;
    return (*a > *b) - (*a < *b);
}

/* A binary part with no file name matches whatever name the other has. */
static void build_index(struct media_index *media) {
    media->is_built = true;
    for (struct jwalk part = jwalk_items(media->parts); jwalk_next(&part);) {
        struct jvalue source = jvalue_get(part.value, "source");
        struct medium medium = {jvalue_get(part.value, "type"), jvalue_get(source, "type"),
                                jvalue_get(source, "value"), jvalue_get(source, "mimeType"),
                                NO_JVALUE};
        fingerprint prints[2] = {fingerprint_medium(media->chat->ctx, &medium)};
        medium.filename = jvalue_get(jvalue_get(part.value, "metadata"), "filename");
        prints[1] = fingerprint_medium(media->chat->ctx, &medium);
        chat_append_bytes(media->chat, &media->prints, BYTES_OF(prints));
    }
    if (media->prints.size) {
        qsort(media->prints.data, media->prints.size / sizeof(fingerprint), sizeof(fingerprint),
              compare_prints);
    }
}

static bool is_listed(struct media_index *media, const struct medium *medium) {
    if (!media->is_built) {
        build_index(media);
    }
    fingerprint print = fingerprint_medium(media->chat->ctx, medium);
    return media->prints.size &&
           bsearch(&print, media->prints.data, media->prints.size / sizeof print, sizeof print,
                   compare_prints);
}

void media_index_fini(struct media_index *media) {
    chat_free(media->chat, media->prints.data, media->prints.capacity);
}

static struct jvalue type_for(struct jvalue mime_type) {
    struct slice name = JVALUE_PREFIX(mime_type);
    return slice_starts_with(name, SLICE("image/"))   ? JSON_STRING("image")
           : slice_starts_with(name, SLICE("audio/")) ? JSON_STRING("audio")
           : slice_starts_with(name, SLICE("video/")) ? JSON_STRING("video")
                                                      : JSON_STRING("document");
}

static void write_medium(struct jwriter *json, const struct medium *medium) {
    jwrite_open(json, '{');
    jwrite_member(json, "type", medium->type);
    jwrite_key(json, SLICE("source"));
    jwrite_open(json, '{');
    jwrite_member(json, "type", medium->source_type);
    jwrite_member(json, "value", medium->value);
    jwrite_member(json, "mimeType", medium->mime_type);
    jwrite_close(json, '}');
    if (jvalue_exists(medium->filename)) {
        jwrite_key(json, SLICE("metadata"));
        jwrite_open(json, '{');
        jwrite_member(json, "filename", medium->filename);
        jwrite_close(json, '}');
    }
    jwrite_close(json, '}');
}

void write_binary_as_media(struct jwriter *json, struct media_index *media, struct jvalue part) {
    enum { MIME_TYPE, DATA, URL, FILENAME };
    static const char *const names[] = {"mimeType", "data", "url", "filename"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(part, COUNT_OF(names), names, found);
    bool has_data = jvalue_is_nonempty_string(found[DATA]);
    struct medium medium = {
        .type = type_for(found[MIME_TYPE]),
        .source_type = has_data ? JSON_STRING("data") : JSON_STRING("url"),
        .value = found[has_data ? DATA : URL],
        .mime_type = found[MIME_TYPE],
        .filename = jvalue_is_nonempty_string(found[FILENAME]) ? found[FILENAME] : NO_JVALUE,
    };
    if (medium.mime_type.kind == J_STRING && jvalue_is_nonempty_string(medium.value) &&
        !is_listed(media, &medium)) {
        write_medium(json, &medium);
    }
}
