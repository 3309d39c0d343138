/* Failing allocations, hanging lookups and a bad disk, switched through a file that the test maps
 * too. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* As `Switches` in test_faults.py. */
static struct switches {
    _Atomic int64_t allocations; /* counted while `fail_from` is not 0 */
    _Atomic int64_t fail_from;
    _Atomic int64_t fail_to;
    _Atomic int64_t fails_admin; /* its threads' allocations, or else all the others' */
    _Atomic int64_t lookups;
    _Atomic int64_t lookups_hang;
    _Atomic int64_t disk_writes;
    _Atomic int64_t disk_hangs;
    _Atomic int64_t disk_errno;
    _Atomic int64_t nameless_errno; /* of opening with O_TMPFILE */
    _Atomic int64_t link_errno;
    _Atomic int64_t syncs;
    _Atomic int64_t syncs_hang;
} * switches;

__attribute__((constructor)) static void map_switches(void) {
    const char *path = getenv("AGUI_TEST_SWITCHES");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    switches = mmap(NULL, sizeof *switches, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (switches == MAP_FAILED) {
        fputs("AGUI_TEST_SWITCHES must name the file of switches\n", stderr);
        exit(EXIT_FAILURE);
    }
    close(file);
}

static bool is_admin_thread(void) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strncmp(name, "agui-admin", strlen("agui-admin")) == 0;
}

static bool fails(void) {
    int64_t from = switches->fail_from;
    if (!from || is_admin_thread() != switches->fails_admin) {
        return false;
    }
    int64_t number = ++switches->allocations;
    if (number < from || number > switches->fail_to) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails() ? (failure) : __real_##name arguments;                                      \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(char *, strndup, (const char *text, size_t size), (text, size), NULL)
WRAP(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), -1)
/* clang-format on */

int __wrap_asprintf(char **text, const char *format, ...);
int __wrap_asprintf(char **text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int size = __wrap_vasprintf(text, format, list);
    va_end(list);
    return size;
}

#ifdef __GLIBC__
/* clang-format off */
WRAP(int, __vasprintf_chk, (char **text, int flag, const char *format, va_list list),
     (text, flag, format, list), -1)
/* clang-format on */

int __wrap___asprintf_chk(char **text, int flag, const char *format, ...);
int __wrap___asprintf_chk(char **text, int flag, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int size = __wrap___vasprintf_chk(text, flag, format, list);
    va_end(list);
    return size;
}
#endif

/* It takes the place of the C library's for libcurl too. agent.test is 127.0.0.1, and no name is
 * ever looked up. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *hints,
                                                       struct addrinfo **found) {
    if (name && strcmp(name, "agent.test") == 0) {
        switches->lookups++;
        while (switches->lookups_hang) {
            poll(NULL, 0, 20);
        }
        name = "127.0.0.1";
    }
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    return real(name, service, &numeric, found);
}

/* SQLite writes its files with this. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) ssize_t pwrite64(int file, const void *bytes, size_t size,
                                                        off64_t offset) {
    switches->disk_writes++;
    while (switches->disk_hangs) {
        poll(NULL, 0, 20);
    }
    if (switches->disk_errno) {
        errno = (int)switches->disk_errno;
        return -1;
    }
    __typeof__(pwrite64) *real = dlsym(RTLD_NEXT, "pwrite64");
    return real(file, bytes, size, offset);
}

static bool fails_with(int64_t error) {
    if (error) {
        errno = (int)error;
    }
    return error != 0;
}

int __real_openat(int folder, const char *path, int flags, ...);
int __wrap_openat(int folder, const char *path, int flags, ...);
int __wrap_openat(int folder, const char *path, int flags, ...) {
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list list;
    va_start(list, flags);
    mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(list, mode_t) : 0;
    va_end(list);
    return is_nameless && fails_with(switches->nameless_errno)
               ? -1
               : __real_openat(folder, path, flags, mode);
}

__typeof__(linkat) __real_linkat, __wrap_linkat;
int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return fails_with(switches->link_errno)
               ? -1
               : __real_linkat(from_folder, from, to_folder, to, flags);
}

__typeof__(fdatasync) __real_fdatasync, __wrap_fdatasync;
int __wrap_fdatasync(int file) {
    switches->syncs++;
    while (switches->syncs_hang) {
        poll(NULL, 0, 20);
    }
    return __real_fdatasync(file);
}
