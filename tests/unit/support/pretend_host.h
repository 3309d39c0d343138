/* A host whose files and terminal are in memory, and whose calls can be made to fail. */
#pragma once

#include <agui/validate.h>

enum { PRETEND_FILES = 16, PRETEND_PATH_BYTES = 128, PRETEND_TEXT_BYTES = 16 * 1024 };

struct pretend_file {
    char path[PRETEND_PATH_BYTES]; /* empty for a free place; "-" is standard input */
    char text[PRETEND_TEXT_BYTES];
    size_t read;
};

/* Start from {0}. A folder is there as long as a file is in it. */
struct pretend_host {
    struct pretend_file files[PRETEND_FILES];
    char output[PRETEND_TEXT_BYTES];
    char errors[PRETEND_TEXT_BYTES];
    int open_files;
    unsigned calls;        /* of those that can fail, printing aside */
    unsigned failing_call; /* from 1; 0 for none */
};

/* It borrows `pretence`. */
agui_host pretend_host(struct pretend_host *pretence);

void pretend_put(struct pretend_host *pretence, const char *path, const char *text);
/* NULL if there is no such file. */
struct pretend_file *pretend_find(struct pretend_host *pretence, const char *path);
