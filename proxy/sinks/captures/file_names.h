/* What a capture's file is called, and its draft, which holds it until it is whole. */
#pragma once

#include <agui/validate.h>

enum { CAPTURE_NAME_BYTES = 64 };

struct file_names {
    char capture[CAPTURE_NAME_BYTES];
    char draft[CAPTURE_NAME_BYTES];
};

/* Names sort by `time`, which is since 1970. A random part keeps apart the proxies of a folder. */
struct file_names file_names_at(agui_time time);

bool is_capture_name(const char *name);
bool is_draft_name(const char *name);
