/* Lets a page of any origin call the server, with any headers and with credentials. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

bool cors_is_preflight(struct MHD_Connection *connection, const char *method);

/* Adds the headers that the connection's request needs, be it a preflight or not. */
void cors_allow(struct MHD_Connection *connection, const char *method,
                struct MHD_Response *response);

/* Whether CORS defines a response header of this name. */
bool cors_has_header(const char *name);
