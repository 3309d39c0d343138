/* A file as the target. */
#pragma once

#include "core/readers/inspection.h"

/* Tells the form of the file at `path` by its content, and reads it. */
bool forms_inspect(struct inspection *inspection, const char *path);
