#include "proxy/cmd/check/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, WAKE_MS = 250 };

bool input_open(struct input *input, struct inspection *inspection, const char *path) {
    *input = (struct input){.inspection = inspection, .window = buffer_with_limit(SIZE_MAX)};
    input->descriptor =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0) {
        bool may_be_address = errno == ENOENT && strchr(path, ':');
        return inspection_fail(inspection, "cannot read it: %s%s", strerror(errno),
                               may_be_address ? "; a URL must begin with http:// or https://" : "");
    }
    inspection->progress.total_bytes = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    return true;
}

void input_close(struct input *input) {
    if (input->descriptor >= 0) {
        close(input->descriptor);
    }
    buffer_fini(&input->window);
}

/* Polling keeps the progress line alive, and copes with a pipe that was left non-blocking. */
static ssize_t wait_and_read(struct input *input, char *room) {
    for (;;) {
        inspection_pause(input->inspection);
        if (poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, WAKE_MS) == 0) {
            continue;
        }
        ssize_t size = read(input->descriptor, room, READ_BYTES);
        if (size >= 0 || (errno != EINTR && errno != EAGAIN)) {
            return size;
        }
    }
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
    ssize_t size =
        buffer_reserve(window, READ_BYTES) ? wait_and_read(input, window->data + window->size) : -1;
    input->has_ended = size <= 0;
    if (size < 0) {
        return inspection_fail(input->inspection, "cannot read it: %s", strerror(errno));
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
