#include "proxy/cmd/check/head.h"

struct step head_as_step(const struct response_head *head) {
    return (struct step){STEP_RESPONSE_HEAD, .bytes = buffer_slice(&head->fields.bytes),
                         .status = head->status,
                         .has_content_length = head->content_length != LENGTH_UNKNOWN};
}

bool head_end_target(struct inspection *inspection, const struct response_head *head,
                     agui_ending ending, agui_time now) {
    if (status_is_success(head->status)) {
        return inspection_end_target(inspection, ending, now);
    }
    inspection_end(inspection, ending, now);
    bool is_redirect = head->status / 100 == 3;
    return inspection->takes_any_status ||
           inspection_fail(inspection,
                           "the response has status %d, so there is no stream to check%s",
                           head->status, is_redirect ? "; redirects are not followed" : "");
}
