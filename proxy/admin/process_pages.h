/* The pages about this process: its probes, its metrics and its report. */
#pragma once

#include "proxy/admin/request.h"

extern const struct page process_pages[];
