/* One line on standard error that shows long work going on. Only a terminal gets it, and only a
 * command with one thread may start it. */
#pragma once

#include "core/readers/progress.h"

void progress_start(void);
/* Cheap enough to call for every read. */
void progress_show(struct progress progress);
/* Call it before anything else is printed. SYSTEM_HOST does. */
void progress_hide(void);
