#include "proxy/cmd/check/head.h"

#include <stdlib.h>

void head_give(struct inspection *inspection, const struct response_head *head, bool is_encoded,
               agui_time now) {
    struct field_value type = fields_value(&head->fields, "Content-Type");
    struct field_value encoding = fields_value(&head->fields, "Content-Encoding");
    agui_validator_response_head(inspection->validator, head->status, type.text,
                                 is_encoded ? encoding.text : NULL,
                                 head->content_length != LENGTH_UNKNOWN, now);
    if (type.is_partial || encoding.is_partial) {
        agui_validator_note_gap(inspection->validator);
    }
    free(type.joined);
    free(encoding.joined);
}

bool head_end_target(struct inspection *inspection, const struct response_head *head,
                     agui_ending ending, agui_time now) {
    if (status_is_success(head->status)) {
        return inspection_end_target(inspection, ending, now);
    }
    inspection_end(inspection, ending, now);
    bool is_redirect = head->status / 100 == 3;
    return inspection_fail(inspection,
                           "the response has status %d, so there is no stream to check%s",
                           head->status, is_redirect ? "; redirects are not followed" : "");
}
