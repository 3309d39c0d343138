#include "proxy/cmd/check/request_file.h"

#include "config/read_file.h"
#include "core/json/scan.h"
#include "proxy/cmd/check/signs.h"
#include "proxy/cmd/common/command.h"

#include <errno.h>
#include <inttypes.h>

static int check_json(const char *path, struct slice text) {
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.status != SCAN_OK) {
        text.size = scan.error_offset;
        return command_fail("--request: %s: line %" PRId64 ": not valid JSON", path,
                            1 + count_line_ends(text));
    }
    if (scan.invalid_utf8) {
        return command_fail("--request: %s: it is not UTF-8; save it as UTF-8", path);
    }
    return scan.value.kind == J_OBJECT
               ? 0
               : command_fail("--request: %s must hold one JSON object", path);
}

int request_file_read(const char *path, struct buffer *request) {
    if (!path) {
        return 0;
    }
    int error = read_file(path, request);
    if (error) {
        return command_fail("--request: cannot read %s: %s%s", path, strerror(error),
                            error == EFBIG ? "; see --max-request-bytes" : "");
    }
    const char *fault = find_text_fault(buffer_slice(request));
    if (fault) {
        return command_fail("--request: %s: %s", path, fault);
    }
    return check_json(path, buffer_slice(request));
}
