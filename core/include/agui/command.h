/* libagui-validate: the command `agui-validate`, for a binding to put on a terminal or to run on
 * files in memory. It takes the arguments of `agui-proxy check`, reads the same forms of file, and
 * prints the same reports. The library does no I/O: a host does that for it.
 *
 *     agui_command_new
 *     agui_command_start                  returns the exit status, unless the target is a URL:
 *     agui_command_call, _body            the host sends that request,
 *     agui_command_validator              gives this validator what happens,
 *     agui_command_finish                 and gets the exit status
 *     agui_command_free */
#ifndef AGUI_COMMAND_H
#define AGUI_COMMAND_H

#include <agui/validate.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- The host ------------------------------------------------------------------------------- */

typedef enum agui_stream { AGUI_STREAM_OUTPUT = 1, AGUI_STREAM_ERROR = 2 } agui_stream;

typedef enum agui_file_kind {
    AGUI_FILE_MISSING,
    AGUI_FILE_REGULAR,
    AGUI_FILE_FOLDER,
    AGUI_FILE_TERMINAL, /* need be told only of standard input */
    AGUI_FILE_OTHER,    /* a pipe or a device */
} agui_file_kind;

/* It is zeroed before a host fills it. */
typedef struct agui_file_info {
    uint64_t device; /* with `inode`, the same for every path to the file; 0 and 0 if unknown */
    uint64_t inode;
    uint64_t size;
    uint32_t kind;        /* an agui_file_kind */
    uint32_t permissions; /* as chmod takes them */
} agui_file_info;

/* Results of `read`. */
enum { AGUI_READ_FAILED = -1, AGUI_READ_AGAIN = -2 };

/* Collects the names in a folder. */
typedef struct agui_names agui_names;
/* Copies the name. False when out of memory. */
bool agui_names_add(agui_names *names, const char *name);

/* Every function is required; a host without files lets theirs fail. Arguments die on return. Paths
 * are as the user gave them, joined by "/", and a NULL one is standard input. */
typedef struct agui_host {
    void *user;

    /* Why the last call failed, such as "Permission denied", cut to `capacity` with its NUL. */
    void (*explain)(void *user, char *text, size_t capacity);
    bool (*random)(void *user, void *bytes, size_t size);

    /* It may hold standard output back until `flush`, or until it prints an error. */
    bool (*print)(void *user, agui_stream stream, const char *text, size_t size);
    /* False if any output so far has been lost. */
    bool (*flush)(void *user);

    /* Follows links. A path that leads nowhere is no failure, but AGUI_FILE_MISSING. */
    bool (*describe)(void *user, const char *path, agui_file_info *info);
    /* The absolute path, without links, of something that exists. */
    bool (*resolve)(void *user, const char *path, char *resolved, size_t capacity);
    /* Calls agui_names_add() for each entry, in any order. */
    bool (*list)(void *user, const char *folder, agui_names *names);

    /* A number of 0 or more for `read` and `close`, or -1. */
    int (*open)(void *user, const char *path);
    /* How many bytes it gave, and 0 at the end. It may wait, and then give AGUI_READ_AGAIN. */
    int (*read)(void *user, int file, void *bytes, int capacity);
    void (*close)(void *user, int file);

    /* Whether a file that exists could be written. */
    bool (*may_write)(void *user, const char *path);
    /* Replaces the contents of a file, which it makes if need be. It may be a pipe or a device. */
    bool (*write)(void *user, const char *path, const char *text, size_t size);
    /* The same for a file that must not exist yet, and is on the disk on return. It gets
     * `permissions`, or the usual ones if they are 0. */
    bool (*create)(void *user, const char *path, const char *text, size_t size,
                   uint32_t permissions);
    /* Replaces `to`, if that exists. */
    bool (*rename)(void *user, const char *from, const char *to);
    bool (*remove)(void *user, const char *path);
} agui_host;

/* ---- The command ---------------------------------------------------------------------------- */

typedef struct agui_command agui_command;

/* Borrows `host` until it is freed. `may_color` says that standard output is a terminal whose user
 * has not refused colours. NULL when out of memory. */
agui_command *agui_command_new(const agui_host *host, bool may_color);
/* Accepts NULL. */
void agui_command_free(agui_command *command);

/* In place of an exit status: the target is a URL. */
enum { AGUI_COMMAND_CALLS = -1 };

/* Call it once, with the arguments after the command's name, which it borrows until it is freed.
 * Returns 0 for a pass, 1 for findings, and 2 after printing why it could not check. */
int agui_command_start(agui_command *command, size_t count, const char *const arguments[]);

/* The rest is for after AGUI_COMMAND_CALLS. What they return lives until agui_command_finish(). */

/* The POST to send, as JSON: {"url", "headers": [[name, value], ...], "timeoutMs" (0 for none),
 * "keepaliveWindowMs", "stallWindowMs"}. */
const char *agui_command_call(const agui_command *command);
const void *agui_command_body(const agui_command *command, size_t *size);

/* It has the request's head and body already, and prints its findings itself. Give it the request's
 * end, the response and the passing time, as validate.h says. Neither finish it nor free it. */
agui_validator *agui_command_validator(agui_command *command);

/* Judges the end, prints the report and returns the exit status. `status` is the response's, or 0
 * if none came. `error` says why the exchange did not come to its proper end, or is NULL. */
int agui_command_finish(agui_command *command, int status, const char *error, bool has_timed_out,
                        agui_time now);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
