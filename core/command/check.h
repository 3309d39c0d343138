/* What `agui-proxy check` and `agui-validate` do alike, which is all but to call a URL. Each
 * function returns an exit status, and has said why if that is EXIT_TROUBLE. */
#pragma once

#include "core/command/file_list.h"
#include "core/readers/inspection.h"

#define CHECK_FORMS_HELP                                                                           \
    "A file holds JSONL, SSE, the output of curl -i, a JSON array of events, a HAR or\n"           \
    "DevTools export, a capture from agui-proxy, or bare A2UI.\n\n"                                \
    "Exits with 0 if it passes, 1 for findings, and 2 if it could not be checked.\n"

/* Start from {0}. It must not move. */
struct check {
    struct inspection inspection;
    struct file_list files;
    char *name; /* of the target, as reports have it */
};

/* `find_url_fault` is as url_find_fault(), for whatever will call the URL. */
int check_usage(const struct core_settings *settings,
                const char *(*find_url_fault)(const char *url));

/* Does all that can fail before the target is read. It borrows `settings`. `takes_headers` is as
 * for request_file_read(). Call check_close() whatever the result. */
int check_open(struct check *check, struct core_settings *settings, bool color, bool takes_headers);
void check_close(struct check *check);

/* The target if it is a URL, else NULL. */
const char *check_url(const struct core_settings *settings);

/* Reads the files, and concludes. */
int check_files(struct check *check);

/* After the only target: prints the inspection's failure, or writes the reports. */
int check_conclude(struct check *check);
