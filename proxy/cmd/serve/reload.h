/* What SIGHUP does. */
#pragma once

#include "proxy/routes/router.h"

/* Reads the settings again, gives the router their routes, and logs how that went. `running` are
 * the settings that the proxy started with. */
void reload_routes(struct router *router, const struct settings *running);
