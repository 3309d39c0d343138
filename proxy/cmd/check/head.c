#include "proxy/cmd/check/head.h"

#include <stdio.h>

struct step head_as_step(const struct response_head *head) {
    return (struct step){STEP_RESPONSE_HEAD, .bytes = buffer_slice(&head->fields.bytes),
                         .status = head->status,
                         .has_content_length = head->content_length != LENGTH_UNKNOWN};
}

void status_explain(int status, char fault[FAILURE_BYTES]) {
    snprintf(fault, FAILURE_BYTES, "the response has status %d, so there is no stream to check%s",
             status, status / 100 == 3 ? "; redirects are not followed" : "");
}

bool head_end_target(struct inspection *inspection, const struct response_head *head,
                     agui_ending ending, agui_time now) {
    if (status_is_success(head->status)) {
        return inspection_end_target(inspection, ending, now);
    }
    inspection_end(inspection, ending, now);
    char fault[FAILURE_BYTES];
    status_explain(head->status, fault);
    return inspection->takes_any_status || inspection_fail(inspection, "%s", fault);
}
