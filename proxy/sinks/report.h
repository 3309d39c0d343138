/* The sink behind /report, the report files and the exit status. */
#pragma once

#include "proxy/observe/sinks.h"

extern const struct sink report_sink;

struct report_state {
    agui_report *report;
    atomic_bool has_validated; /* some exchange that has ended was AG-UI or A2UI */
};
