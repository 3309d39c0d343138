/* What an exchange and its findings amount to, for the sinks that rank or mark them. */
#pragma once

#include <agui/validate.h>

/* A response that is AG-UI shows it too, where the request could not be read. */
static inline bool is_run_request(const agui_summary *summary) {
    return summary->asks_for_run || summary->validated;
}

static inline bool outcome_is_failure(agui_outcome outcome) {
    return outcome == AGUI_OUTCOME_RUN_ERROR || outcome == AGUI_OUTCOME_TRUNCATED ||
           outcome == AGUI_OUTCOME_HTTP_ERROR || outcome == AGUI_OUTCOME_UPSTREAM_UNREACHABLE;
}

/* For an exchange that has ended. The RUN_ERROR of a replay is that of an earlier run. */
static inline bool run_has_failed(const agui_summary *summary) {
    return is_run_request(summary) && outcome_is_failure(summary->outcome) &&
           !(summary->replay && summary->outcome == AGUI_OUTCOME_RUN_ERROR);
}

static inline uint64_t findings_in(const agui_summary *summary) {
    return summary->errors + summary->warnings + summary->info;
}

static inline bool has_more_than_notes(const agui_summary *summary) {
    return summary->errors || summary->warnings || summary->symptoms;
}

static inline bool has_problem(const agui_summary *summary) {
    return has_more_than_notes(summary) || run_has_failed(summary);
}

/* A rule that has been lowered below an error is not held against the run. */
static inline bool breaks_run(const agui_finding *finding) {
    return finding->breaks_client && finding->severity == AGUI_SEVERITY_ERROR;
}

/* It would be the same in every run of the route, so people need to see it only once. */
static inline bool is_note_on_agent(const agui_finding *finding) {
    return finding->rule->describes_agent && finding->severity == AGUI_SEVERITY_INFO;
}
