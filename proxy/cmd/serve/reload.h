/* What SIGHUP does. */
#pragma once

#include "proxy/observe/sinks.h"
#include "proxy/routes/router.h"

/* Reads the settings again, gives the router their routes, and logs how that went. */
void reload_routes(struct router *router, const struct sinks *sinks);
