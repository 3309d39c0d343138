#pragma once

#include "support/fuzz.h"

#include <agui/validate.h>

/* Makes one capture of the calls' bodies and their last response head, and redacts it twice. */
void require_sound_redaction(const agui_config *config, struct slice calls);
