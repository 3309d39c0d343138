/* A host on which every path leads to one file, and that writes and prints nothing. */
#pragma once

#include "support/fuzz.h"

#include <agui/validate.h>

struct memory_file {
    struct slice unread; /* borrowed */
    struct cutter cutter;
};

/* It borrows `file`. */
agui_host memory_host(struct memory_file *file);
