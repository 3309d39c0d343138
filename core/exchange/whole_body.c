/* Decompression of a body that is all there, for callers that show it. */
#include "core/decode/decompress.h"

#include "core/base/buffer.h"

#include <agui/validate.h>

static bool keep(void *user, struct slice bytes) {
    struct buffer *body = user;
    struct slice fitting = slice_up_to(bytes, body->limit - body->size);
    return buffer_append(body, fitting) && buffer_append(body, slice_after(bytes, fitting.size));
}

char *agui_body_decompress(const char *content_encoding, const void *bytes, size_t *size,
                           size_t max_bytes, bool *is_whole) {
    struct slice encoded = {bytes, *size};
    struct buffer body = buffer_with_limit(max_bytes);
    struct decompressor *decompressor = NULL;
    size_t max_ratio = agui_limit_at(AGUI_LIMIT_EXPANSION)->default_value;
    enum decompress_status status =
        decompressor_new(slice_of(content_encoding), max_ratio, NULL, &decompressor);
    if (decompressor) {
        status = decompressor_feed(decompressor, encoded, keep, &body);
    } else if (status == DECOMPRESS_OK) {
        keep(&body, encoded);
    }
    decompressor_free(decompressor);
    *is_whole = status == DECOMPRESS_OK && body.status == BUFFER_OK;
    *size = body.size;
    return body.data;
}
