/* Whether a page on another origin can post a run and read the answer, by the CORS protocol of the
 * Fetch standard. Both are for the time when the response's head is known. */
#pragma once

#include "core/symptoms/browser_headers.h"

/* For an OPTIONS request. */
void judge_preflight(struct context *ctx, const struct browser_headers *headers, int status);
/* For a run. */
void judge_sharing(struct context *ctx, const struct browser_headers *headers, int status);
