#include "core/transcript/step.h"

#include <stdlib.h>

static void give_headers(const struct step *head, agui_validator *validator) {
    struct fields fields = fields_in(head->bytes);
    bool is_request = head->kind == STEP_REQUEST_HEAD;
    /* With no Origin there is no browser to check for, and nothing need be copied. */
    if (is_request && !fields_get(&fields, "Origin")) {
        return;
    }
    for (struct field field = {0}; fields_next(&fields, &field);) {
        (is_request ? agui_validator_request_header
                    : agui_validator_response_header)(validator, field.name, field.value);
    }
}

static void judge_head(const struct step *step, agui_validator *validator) {
    struct fields fields = fields_in(step->bytes);
    struct field_value type = fields_value(&fields, "Content-Type");
    struct field_value encoding = fields_value(&fields, "Content-Encoding");
    struct field_value accept = {0};
    give_headers(step, validator);
    if (step->kind == STEP_REQUEST_HEAD) {
        accept = fields_value(&fields, "Accept");
        agui_validator_request_head(validator, step->method, step->target, type.text, encoding.text,
                                    accept.text);
    } else {
        agui_validator_response_head(validator, step->status, type.text, encoding.text,
                                     step->has_content_length, step->time);
    }
    if (type.is_partial || encoding.is_partial || accept.is_partial) {
        agui_validator_note_gap(validator);
    }
    free(type.joined);
    free(encoding.joined);
    free(accept.joined);
}

void step_judge(const struct step *step, agui_validator *validator) {
    agui_validator_own_time(validator, step->proxy_delay);
    switch (step->kind) {
    case STEP_REQUEST_HEAD:
    case STEP_RESPONSE_HEAD:
        judge_head(step, validator);
        break;
    case STEP_REQUEST_BODY:
        agui_validator_request_body(validator, step->bytes.data, step->bytes.size);
        break;
    case STEP_REQUEST_END:
        agui_validator_request_end(validator, step->time);
        break;
    case STEP_RESPONSE_BODY:
        agui_validator_feed(validator, step->bytes.data, step->bytes.size, step->time);
        break;
    case STEP_TICK:
        agui_validator_tick(validator, step->time);
        break;
    case STEP_GAP:
        agui_validator_note_gap(validator);
        break;
    case STEP_END:
        agui_validator_finish(validator, step->ending, step->time);
        break;
    }
}

bool step_judge_quickly(const struct step *step, agui_validator *validator) {
    if (step->kind != STEP_RESPONSE_BODY && step->kind != STEP_REQUEST_END) {
        step_judge(step, validator);
        return true;
    }
    agui_validator_own_time(validator, step->proxy_delay);
    return step->kind == STEP_REQUEST_END
               ? agui_validator_request_end_quickly(validator, step->time)
               : agui_validator_feed_quickly(validator, step->bytes.data, step->bytes.size,
                                             step->time);
}
