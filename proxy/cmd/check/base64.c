#include "proxy/cmd/check/base64.h"

#include <resolv.h>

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
