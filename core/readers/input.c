#include "core/readers/input.h"

#include "core/host/read_file.h"

enum { READ_BYTES = 64 * 1024 };

static const agui_host *host_of(const struct input *input) {
    return input->inspection->settings->host;
}

bool input_open(struct input *input, struct inspection *inspection, const char *path) {
    *input = (struct input){.inspection = inspection, .window = buffer_with_limit(SIZE_MAX)};
    const agui_host *host = host_of(input);
    agui_file_info info = describe_file(host, operand_path(path));
    input->file = host->open(host->user, operand_path(path));
    if (input->file < 0) {
        bool may_be_address = info.kind == AGUI_FILE_MISSING && strchr(path, ':');
        return inspection_fail(inspection, "cannot read it: %s%s", host_cause(host).text,
                               may_be_address ? "; a URL must begin with http:// or https://" : "");
    }
    inspection->progress.total_bytes = info.kind == AGUI_FILE_REGULAR ? info.size : 0;
    return true;
}

void input_close(struct input *input) {
    if (input->file >= 0) {
        host_of(input)->close(host_of(input)->user, input->file);
    }
    buffer_fini(&input->window);
}

static int wait_and_read(struct input *input, char *room) {
    const agui_host *host = host_of(input);
    int size;
    do {
        inspection_pause(input->inspection);
        size = host->read(host->user, input->file, room, READ_BYTES);
    } while (size == AGUI_READ_AGAIN);
    return size;
}

bool input_read(struct input *input) {
    struct buffer *window = &input->window;
    if (input->has_ended) {
        return false;
    }
    if (input->taken) {
        window->size -= input->taken;
        memmove(window->data, window->data + input->taken, window->size);
        input->taken = 0;
    }
    bool has_room = buffer_reserve(window, READ_BYTES);
    int size = has_room ? wait_and_read(input, window->data + window->size) : AGUI_READ_FAILED;
    input->has_ended = size <= 0;
    if (size < 0) {
        return inspection_fail(input->inspection, "cannot read it: %s",
                               has_room ? host_cause(host_of(input)).text : "out of memory");
    }
    window->size += (size_t)size;
    input->inspection->progress.bytes += (size_t)size;
    return size > 0;
}

struct slice input_peek_at_least(struct input *input, size_t size) {
    while (input_peek(input).size < size && input_read(input)) {
    }
    return input_peek(input);
}

struct slice input_peek_line(struct input *input, size_t offset, size_t max_bytes) {
    for (size_t searched = offset;;) {
        struct slice window = input_peek(input);
        const char *end = memchr(window.data + searched, '\n', window.size - searched);
        if (end) {
            return slice_between(window.data + offset, end + 1);
        }
        searched = window.size;
        if (window.size >= max_bytes || !input_read(input)) {
            return slice_after(input_peek(input), offset);
        }
    }
}

void input_feed(struct input *input, uint64_t size) {
    while (size && input_peek_at_least(input, 1).size) {
        struct slice piece = input_peek(input);
        piece.size = piece.size < size ? piece.size : (size_t)size;
        inspection_take(input->inspection, &(struct step){STEP_RESPONSE_BODY, .bytes = piece});
        input_take(input, piece.size);
        size -= piece.size;
    }
}
