/* The admin port's thread and connections.
 *
 * It accepts connections itself. libmicrohttpd would spin while no descriptor is left, and at its
 * limit would keep a health probe waiting behind stalled scrapers. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

/* One more closes the connection that has gone longest without a request, unless it is suspended.
 */
enum { MAX_ADMIN_CONNECTIONS = 64 };

struct admin_port;

/* The callbacks get `user`, on the port's thread. `listener` stays the caller's, and is not
 * blocking. NULL on failure. */
struct admin_port *admin_port_new(int listener, MHD_AccessHandlerCallback on_request,
                                  MHD_RequestCompletedCallback on_completed, void *user);
/* Starts its thread. */
bool admin_port_start(struct admin_port *port);
/* For any thread: has `on_request` called again for a connection that it suspended. */
void admin_port_resume(struct admin_port *port, struct MHD_Connection *connection);
/* Stops it, if it was started. Every connection must have been resumed. Takes NULL too. */
void admin_port_free(struct admin_port *port);
