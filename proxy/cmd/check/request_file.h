#pragma once

#include "config/settings.h"
#include "core/base/buffer.h"

/* Fills the empty `request` from the file of --request, if there is one. Some of a capture's
 * headers join those of --header. Returns an exit status, and has said why if it is not 0. */
int request_file_read(struct settings *settings, struct buffer *request);
