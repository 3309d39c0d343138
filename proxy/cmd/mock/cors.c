#include "proxy/cmd/mock/cors.h"

#include "core/base/slice.h"

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

bool cors_is_preflight(struct MHD_Connection *connection, const char *method) {
    return strcmp(method, MHD_HTTP_METHOD_OPTIONS) == 0 &&
           header_of(connection, "Access-Control-Request-Method");
}

/* A wildcard does not count for a request with credentials. libmicrohttpd refuses line breaks. */
static bool echo(struct MHD_Connection *connection, const char *asked,
                 struct MHD_Response *response, const char *allowed) {
    const char *value = header_of(connection, asked);
    return value && MHD_add_response_header(response, allowed, value) == MHD_YES;
}

void cors_allow(struct MHD_Connection *connection, const char *method,
                struct MHD_Response *response) {
    MHD_add_response_header(response, "Vary", "Origin");
    if (echo(connection, "Origin", response, "Access-Control-Allow-Origin")) {
        MHD_add_response_header(response, "Access-Control-Allow-Credentials", "true");
    }
    if (cors_is_preflight(connection, method)) {
        echo(connection, "Access-Control-Request-Method", response, "Access-Control-Allow-Methods");
        echo(connection, "Access-Control-Request-Headers", response,
             "Access-Control-Allow-Headers");
    }
}

bool cors_has_header(const char *name) {
    const struct slice prefix = SLICE("Access-Control-");
    return strncasecmp(name, prefix.data, prefix.size) == 0;
}
