/* Writes a file so that a failure at any point leaves the old one as it was. */
#pragma once

#include <stdbool.h>

/* Whether replace_file() could make its draft beside the file. If not, errno says why. */
bool can_replace_file(const char *path);

/* It follows a symbolic link, and keeps the permissions. Something that is no regular file, such
 * as /dev/stdout, is simply written to. On failure, errno says why. */
bool replace_file(const char *path, const char *text);
