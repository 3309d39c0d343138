/* Writes a file so that a failure leaves the old one whole. */
#pragma once

#include "core/host/messages.h"

/* Whether the file's folder lets replace_file() work. */
bool can_replace_file(const agui_host *host, const char *path, struct cause *cause);

/* Follows links, and keeps the file's permissions. A pipe or a device is written in place. */
bool replace_file(const agui_host *host, const char *path, const char *text, struct cause *cause);
