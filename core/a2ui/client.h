/* The messages that a renderer sends: what the user did, and what went wrong. */
#pragma once

#include "core/a2ui/list.h"

/* With `is_certain`, only one that no other protocol would send. */
bool is_client_message(struct jvalue message, bool is_certain);

void judge_client_message(struct spot spot, struct jvalue message);

/* The same for the one in a request's forwardedProps, or for those that are its whole body. Their
 * surfaces count as live. */
void judge_client_request(struct a2ui_rules *rules, struct origin origin, struct jvalue message);
