/* One thing that was seen of an exchange, as data: it can be judged at once, wait for another
 * thread, or be saved and judged again. */
#pragma once

#include "core/base/field_list.h"

#include <agui/validate.h>

/* In the usual order. A response's head may come before the end of the request. */
enum step_kind {
    STEP_REQUEST_HEAD,
    STEP_REQUEST_BODY,
    STEP_REQUEST_END,
    STEP_RESPONSE_HEAD,
    STEP_RESPONSE_BODY,
    STEP_TICK, /* time passed, and nothing came */
    STEP_GAP,  /* some of a body was dropped */
    STEP_END,
};

/* It borrows all that it points to. */
struct step {
    enum step_kind kind;
    agui_time time;        /* the request's head and body, and a gap, need none */
    agui_time proxy_delay; /* since the step before; see agui_validator_own_time() */
    struct slice bytes;    /* a piece of a body, or the bytes of a head's `struct fields` */
    uint32_t line;         /* where it stands in the file that it was read from, or 0 */

    const char *method; /* of the request's head */
    const char *target;
    int status; /* of the response's head */
    bool has_content_length;
    agui_ending ending; /* of STEP_END */
};

static inline bool step_is_body(const struct step *step) {
    return step->kind == STEP_REQUEST_BODY || step->kind == STEP_RESPONSE_BODY;
}

/* Gives the step to the validator. */
void step_judge(const struct step *step, agui_validator *validator);

/* The same for an event loop. It returns false rather than do slow work, and has then taken the
 * step's delay. What must follow is agui_validator_catch_up() for a piece of the response, and
 * step_judge() for the end of the request. No other kind of step gives false. */
bool step_judge_quickly(const struct step *step, agui_validator *validator);
