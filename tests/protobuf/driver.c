/* Reads length-prefixed frames from standard input, and prints each one's JSON or verdict. */
#include "core/decode/protobuf.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_JSON_BYTES = 16 * 1024 * 1024 };

static const char *const VERDICTS[] = {
    [PROTOBUF_UNKNOWN_ARM] = "\"unknown\"",
    [PROTOBUF_MALFORMED] = "\"malformed\"",
    [PROTOBUF_TOO_DEEP] = "\"too deep\"",
    [PROTOBUF_NO_ROOM] = "\"no room\"",
};

static void print_result(struct slice frame) {
    struct buffer json = buffer_with_limit(MAX_JSON_BYTES);
    const char *cause;
    enum protobuf_status status = protobuf_event_to_json(frame, &json, &cause);
    struct slice line = status == PROTOBUF_OK ? buffer_slice(&json) : slice_of(VERDICTS[status]);
    fwrite(line.data, 1, line.size, stdout);
    putchar('\n');
    buffer_fini(&json);
}

int main(void) {
    uint32_t prefix;
    while (fread(&prefix, sizeof prefix, 1, stdin) == 1) {
        size_t size = ntohl(prefix);
        char *frame = malloc(size); /* of the exact size, so that a sanitizer sees any overread */
        if (!frame || fread(frame, 1, size, stdin) != size) {
            free(frame);
            return EXIT_FAILURE;
        }
        print_result((struct slice){frame, size});
        free(frame);
    }
    return EXIT_SUCCESS;
}
