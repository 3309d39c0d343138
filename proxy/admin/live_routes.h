/* The routes under /live/ that read the history. page/api.d.ts describes their answers. */
#pragma once

#include "proxy/admin/request.h"

extern const struct page live_routes[];
