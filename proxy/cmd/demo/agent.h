/* The demo's agent: a mock agent whose scripts are DEMO_RUNS. */
#pragma once

#include "proxy/cmd/mock/server.h"

/* As mock_server_start(), and it sets all of `agent`. Stop it with mock_server_stop(). */
const char *demo_agent_start(struct mock_server *agent, const struct address *address);
