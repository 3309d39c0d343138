#include "core/readers/head.h"

#include <stdio.h>

struct step head_as_step(const struct response_head *head) {
    return (struct step){STEP_RESPONSE_HEAD, .bytes = buffer_slice(&head->fields.bytes),
                         .status = head->status,
                         .has_content_length = head->content_length != LENGTH_UNKNOWN};
}

void status_explain(int status, char fault[FAILURE_BYTES]) {
    const char *remark = status >= 301 && status <= 303
                             ? "; the redirect is not followed, as it turns the run's POST into a "
                               "GET. Use the new URL, or redirect with 307 or 308"
                         : status / 100 == 3 ? "; the redirect is not followed"
                                             : "";
    snprintf(fault, FAILURE_BYTES, "the response has status %d, so there is no stream to check%s",
             status, remark);
}
