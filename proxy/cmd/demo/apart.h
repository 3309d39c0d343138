/* The demo's agent or its client as a process of its own, around a proxy that runs elsewhere. */
#pragma once

#include "config/settings.h"

/* Each runs until SIGINT or SIGTERM, and returns the exit status. For `stop_fd`, see pause.h. */
int demo_run_agent(const struct settings *settings);
int demo_run_client(const struct settings *settings, int stop_fd);
