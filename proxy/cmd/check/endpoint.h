/* Sends one request to a URL, and judges the response as it arrives. */
#pragma once

#include "proxy/cmd/check/call.h"

/* False only if the request could not be made. An agent's failure is in `reply`. */
bool endpoint_call(struct inspection *inspection, const struct call *call, struct reply *reply);
