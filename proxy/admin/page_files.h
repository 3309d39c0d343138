/* The live page's own files: index.html at /, and the rest under /live/. */
#pragma once

#include "proxy/admin/request.h"

/* NULL if no file has this path. */
const struct page *page_file_at(const char *path);
