/* Puts a text in the place of what a file had. */
#pragma once

#include <stdbool.h>

/* A failure may leave a part of the text, and errno says why. */
bool write_in_place(const char *path, const char *text);

/* Whether replace_file() could make its draft beside the file. If not, errno says why. */
bool can_replace_file(const char *path);

/* A failure at any point leaves the old file as it was, and errno says why. It follows a symbolic
 * link, and keeps the permissions. What is no regular file, such as /dev/stdout, is written in
 * place. */
bool replace_file(const char *path, const char *text);
