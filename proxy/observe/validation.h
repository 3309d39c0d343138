/* The one place where an exchange's steps go to its validator, its record and the sinks. It belongs
 * to one thread at a time. Nothing here can fail or block. */
#pragma once

#include "proxy/observe/context.h"

struct validation {
    agui_validator *validator; /* NULL after a refusal, on a route that is off, or without memory */
    struct record *record;
    struct observer_context *context;
    const struct route *route; /* held from validation_begin() on */
    bool route_is_unknown;     /* for want of memory; `route` is then the one for other paths */
    bool label_is_final;
    agui_summary unvalidated; /* stands in for the validator's */
};

/* False when out of memory. Until validation_begin(), only the record needs releasing. */
bool validation_init(struct validation *validation, struct observer_context *context);
void validation_begin(struct validation *validation, const char *method, const char *target,
                      const char *request_id, agui_time now);

enum pace { PACE_ANY, PACE_QUICK };

/* At PACE_QUICK it may return false, as step_judge_quickly() does. */
bool validation_take(struct validation *validation, const struct step *step, enum pace pace);
/* Does what that has left of a piece of the response, if anything. */
void validation_catch_up(struct validation *validation);

/* How an exchange ended. */
struct closing {
    agui_ending ending;
    agui_time time;
    int status;        /* 0 if the client got no head */
    bool lacks_steps;  /* the last ones, STEP_END among them, were lost for want of memory */
    bool had_response; /* the agent sent a head, which may be among them */
};

/* Closes the record, and frees all that the validation holds. */
void validation_close(struct validation *validation, const struct closing *closing);
