/* The `serve` command: the proxy itself. */
#pragma once

#include "config/settings.h"

/* Called once, on the thread of serve_run(), when both ports accept connections. It should return
 * soon. Threads that it starts inherit a mask that blocks SIGHUP, SIGINT and SIGTERM, as all must.
 */
typedef void serve_ready_fn(void *user, uint16_t listen_port, uint16_t admin_port);

/* Serves until the process gets SIGINT or SIGTERM, drains, and returns the exit status. It
 * reports its own failures on standard error. Any thread that was started earlier must block those
 * and SIGHUP; any thread may stop it with kill(getpid(), SIGTERM). `on_ready` may be NULL. */
int serve_run(const struct settings *settings, serve_ready_fn *on_ready, void *user);
