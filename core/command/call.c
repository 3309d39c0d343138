#include "core/command/call.h"

#include "core/base/time_units.h"
#include "core/host/messages.h"
#include "core/host/uuid.h"
#include "core/readers/head.h"

#include <stdio.h>

bool call_prepare_run(struct inspection *inspection) {
    const agui_host *host = inspection->settings->host;
    if (inspection->request.size) {
        return true;
    }
    char made_up[512];
    snprintf(made_up, sizeof made_up,
             "{\"threadId\":\"%s\",\"runId\":\"%s\",\"state\":{},\"messages\":[{\"id\":\"%s\","
             "\"role\":\"user\",\"content\":\"Hello! Please answer in one sentence.\"}],"
             "\"tools\":[],\"context\":[],\"forwardedProps\":{}}",
             uuid_random(host).text, uuid_random(host).text, uuid_random(host).text);
    /* --max-request-bytes limits what is judged of it, and not what is sent. */
    inspection->request.limit = sizeof made_up;
    return buffer_append(&inspection->request, slice_of(made_up)) ||
           inspection_fail(inspection, "out of memory");
}

agui_ending call_settle(struct inspection *inspection, struct call_result result) {
    /* AGUI508 may be switched off, and under the 0.x profile it needs an open run. */
    if (inspection->presentation.has_timed_out && status_is_success(result.status)) {
        inspection_note_unchecked(inspection, "whatever would have come after the --timeout");
    }
    return !result.status                     ? AGUI_ENDING_UNREACHABLE
           : result.error                     ? AGUI_ENDING_BROKEN
           : result.has_left && result.is_run ? AGUI_ENDING_ABANDONED
                                              : AGUI_ENDING_COMPLETE;
}

void call_explain(const struct inspection *inspection, struct call_result result, bool is_judged,
                  char fault[FAILURE_BYTES]) {
    if (!result.status && inspection->presentation.has_timed_out) {
        snprintf(fault, FAILURE_BYTES, "no response within the --timeout of %g s",
                 (double)inspection->settings->timeout / SECOND);
    } else if (!result.status) {
        snprintf(fault, FAILURE_BYTES, "no response: %s",
                 result.error ? result.error : "the connection closed inside the head");
    } else if (result.is_run && !status_is_success(result.status)) {
        status_explain(result.status, fault);
    } else if (result.is_run && !is_judged) {
        snprintf(fault, FAILURE_BYTES, "cannot be checked: %s", inspection->last_skip);
    }
}

void call_conclude_run(struct inspection *inspection, const char *fault, agui_outcome outcome) {
    if (*fault) {
        inspection_fail(inspection, "%s", fault);
    } else if (outcome == AGUI_OUTCOME_RUN_ERROR) {
        host_warn(inspection->settings->host, "the run ended in RUN_ERROR, which breaks no rule");
    }
}
