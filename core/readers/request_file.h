#pragma once

#include "core/base/buffer.h"
#include "core/settings/settings.h"

/* Fills the empty `request` from the file of --request, if there is one. With `takes_headers`, some
 * of a capture's headers join those of --header. Returns an exit status, and has said why if it is
 * not 0. */
int request_file_read(struct core_settings *settings, bool takes_headers, struct buffer *request);
