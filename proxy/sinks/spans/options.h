/* Where and how spans are sent: --otlp-endpoint, and the variables of OpenTelemetry's
 * specification. These may have been meant for another program, so none of them stops the proxy. */
#pragma once

#include "proxy/observe/sinks.h"

struct otlp_options {
    char *url;    /* NULL if traces are off. It may hold credentials. */
    char *origin; /* its scheme, host and port, for notices */
    struct fields headers;
    struct fields resource; /* attributes, in valid UTF-8 */
    long timeout_ms;        /* of one request; 0 for none */
    bool uses_gzip;
    bool follows_parent;  /* in whether a trace is sampled */
    double sampled_share; /* of other traces */

    /* Files, or NULL. They are borrowed from the environment. */
    const char *certificate;
    const char *client_certificate;
    const char *client_key;
};

/* False when out of memory. Call otlp_options_fini() either way. */
bool otlp_options_read(struct otlp_options *options, const struct settings *settings);
void otlp_options_fini(struct otlp_options *options);

/* What is wrong with --otlp-endpoint, without quoting it, or NULL. */
const char *otlp_find_flag_fault(const struct settings *settings);
/* Gives a notice for each variable that cannot be used. None quotes a value. */
void otlp_announce_faults(const struct settings *settings, const struct sinks *sinks);
