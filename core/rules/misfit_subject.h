/* Finds the tool that a misfit concerns, if it lies in a list of messages or of interrupts. */
#pragma once

#include "core/rules/entities.h"
#include "core/schema/check.h"

/* For the misfits of one event or request. Set `ids` and `messages`, and zero the rest. */
struct misfit_subjects {
    struct ids *ids;
    struct jvalue messages; /* which the rules have not read yet; or absent */
    struct table tools;     /* of their calls, by id; filled at the first need */
    bool has_tools;
    const char *items[MISFIT_LEVELS]; /* the last that were looked at, and what each names */
    fingerprint subjects[MISFIT_LEVELS];
};

/* 0 if there is none. */
fingerprint misfit_subject(struct misfit_subjects *subjects, const struct misfit *misfit);
void misfit_subjects_fini(struct misfit_subjects *subjects);
