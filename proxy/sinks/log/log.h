/* The log on standard output. Any thread may write to it, and none ever waits for the reader. */
#pragma once

#include "config/settings.h"

struct log;

/* The exchange that a line is about. All of it is printable ASCII. */
struct log_subject {
    const char *request_id;
    const char *method;
    const char *path;
    const char *route;
};

struct log_exchange {
    int status;
    agui_time duration;
    const agui_summary *summary;
    uint64_t unlogged_findings;
    const char *error;          /* of the transport, or NULL */
    const char *capture;        /* the file, or NULL */
    const char *capture_result; /* NULL unless a capture was due */
};

struct log_startup {
    const char *listen;
    const char *admin;
    const char *upstream;
    size_t workers;
    size_t max_connections;
};

/* NULL on failure. */
struct log *log_open(const struct settings *settings);
/* Writes what is left, unless the reader takes nothing for too long. Accepts NULL. */
void log_close(struct log *log);

uint64_t log_dropped(const struct log *log);

void log_finding(struct log *log, const struct log_subject *subject, const agui_finding *finding);
void log_skip(struct log *log, const struct log_subject *subject, const agui_summary *summary,
              const char *reason, const char *detail);
void log_exchange(struct log *log, const struct log_subject *subject,
                  const struct log_exchange *exchange);

/* Written at any --log-level, since it may be the only place that names the ports. */
void log_startup(struct log *log, const struct log_startup *startup);
/* Something about the proxy itself. `event` is a fixed word for machines. */
__attribute__((format(printf, 4, 5))) void log_notice(struct log *log, agui_severity level,
                                                      const char *event, const char *format, ...);
