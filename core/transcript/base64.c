#include "core/transcript/base64.h"

#include <resolv.h>
#include <stdlib.h>

bool base64_decode_string(struct jvalue string, struct buffer *bytes) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    int size = -1;
    buffer_clear(bytes);
    if (string.kind == J_STRING && jvalue_append_text(string, &text) &&
        buffer_append(&text, SLICE("\0")) && buffer_reserve(bytes, text.size)) {
        size = b64_pton(text.data, (unsigned char *)bytes->data, bytes->capacity);
    }
    buffer_fini(&text);
    bytes->size = size < 0 ? 0 : (size_t)size;
    return size >= 0;
}

json_t *base64_encode_string(struct slice bytes) {
    size_t capacity = (bytes.size + 2) / 3 * 4 + 1;
    char *text = malloc(capacity);
    json_t *value = NULL;
    if (text && b64_ntop((const unsigned char *)bytes.data, bytes.size, text, capacity) >= 0) {
        value = json_string_nocheck(text);
    }
    free(text);
    return value;
}
