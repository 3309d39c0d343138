/* Whether an outline can stand for what was sent. One that is not sound has a part that the
 * renderer skips, or concerns no surface. Each takes a value of any kind. */
#pragma once

#include "core/json/jvalue.h"

bool message_is_sound(struct jvalue message);

/* For those of render_a2ui. */
bool arguments_are_sound(struct jvalue arguments);
