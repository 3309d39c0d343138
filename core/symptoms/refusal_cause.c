#include "core/symptoms/refusal_cause.h"

#include "core/schema/check.h"

#include <stdlib.h>

enum {
    ROLE_BITS = 12,
    PART_BITS = ROLE_BITS + ROLE_COUNT,
    FAULT_BITS = 32,
    ALL_BITS = 64,
};

static uint64_t trait_of(enum cause_kind kind, uint64_t variety) {
    uint64_t bit = kind == CAUSE_ROLE    ? ROLE_BITS + variety
                   : kind == CAUSE_PART  ? PART_BITS + variety % (FAULT_BITS - PART_BITS)
                   : kind == CAUSE_FAULT ? FAULT_BITS + variety % (ALL_BITS - FAULT_BITS)
                                         : kind;
    return (uint64_t)1 << bit;
}

void cause_note_trait(struct cause *cause, enum cause_kind kind) {
    cause->traits |= trait_of(kind, 0);
}

bool cause_consider(struct cause *cause, enum cause_kind kind, uint64_t variety,
                    struct slice subject) {
    uint64_t trait = trait_of(kind, variety);
    bool needs_contrast = kind == CAUSE_TEXT_PARTS || kind == CAUSE_ROLE || kind == CAUSE_PART;
    cause->traits |= trait;
    cause->needs_contrast |= needs_contrast;
    if (kind <= cause->kind || cause->accepted & trait || (needs_contrast && !cause->accepted)) {
        return false;
    }
    if (!cause->clue && account_take(&cause->ctx->account, sizeof *cause->clue)) {
        cause->clue = calloc(1, sizeof *cause->clue);
    }
    if (!cause->clue) {
        skip_rule(cause->ctx, SKIP_NO_MEMORY, RULE_AGUI2018);
        return false;
    }
    cause->kind = kind;
    cause->clue->tool = 0;
    copy_as_utf8(cause->clue->subject, sizeof cause->clue->subject, subject);
    return true;
}

void cause_fini(struct cause *cause) {
    free(cause->clue);
}

struct fault_search {
    struct cause *cause;
    const struct context *ctx;
};

/* The same fault in another message is the same trait. */
static uint64_t variety_of(enum check check, const char *pointer) {
    uint64_t variety = check;
    for (const char *at = pointer; *at; at++) {
        variety = *at >= '0' && *at <= '9' ? variety : variety * 33 + (unsigned char)*at;
    }
    return variety % 65521;
}

static void consider_fault(const struct fault_search *search, enum check check,
                           const char *pointer) {
    if (config_has_rule_on(search->ctx->config, catalog_checks[check].rule->index) &&
        cause_consider(search->cause, CAUSE_FAULT, variety_of(check, pointer),
                       slice_of(catalog_checks[check].rule->id))) {
        search->cause->clue->pointer = pointer_format("%s", pointer);
    }
}

static const enum check shape_checks[] = {
    [MISFIT_MISSING] = CHECK_REQUEST_MALFORMED,
    [MISFIT_WRONG_VALUE] = CHECK_REQUEST_MALFORMED,
    [MISFIT_OPTIONAL_NULL] = CHECK_REQUEST_OPTIONAL_NULL,
    [MISFIT_UNKNOWN_PROPERTY] = CHECK_REQUEST_PROPERTY_UNKNOWN,
    [MISFIT_UNKNOWN_OPTION] = CHECK_REQUEST_UNION_MEMBER_UNKNOWN,
    [MISFIT_RETIRED_OPTION] = CHECK_REQUEST_RETIRED_SHAPE,
};

static void consider_misfit(void *fault_search, const struct misfit *misfit) {
    const struct fault_search *search = fault_search;
    const char *key = strrchr(misfit->pointer->text, '/');
    if (!misfit->meant || !key || !strchr(key, '_')) {
        consider_fault(search, shape_checks[misfit->kind], misfit->pointer->text);
    } else if (cause_consider(search->cause, CAUSE_SNAKE_CASE, 0, slice_of(key + 1))) {
        search->cause->clue->pointer = *misfit->pointer;
    }
}

void cause_find_in_faults(struct cause *cause, struct context *ctx,
                          const struct thread_rules *thread, struct jvalue input) {
    static const struct {
        enum check check;
        const char *pointer;
    } others[] = {
        {CHECK_RESUME_UNKNOWN_INTERRUPT, "/resume"},
        {CHECK_RESUME_INCOMPLETE, "/resume"},
        {CHECK_RESUME_EXPIRED, "/resume"},
        {CHECK_ENCRYPTED_VALUE_LOST, "/messages"},
        {CHECK_REQUEST_HAS_ACTIVITY, "/messages"},
        {CHECK_REQUEST_MESSAGE_ID_SHARED, "/messages"},
        {CHECK_FRONTEND_CALL_DANGLING, "/messages"},
        {CHECK_REQUEST_RUN_ID_REUSED, "/runId"},
        {CHECK_REQUEST_VERSION_MALFORMED, "/protocolVersion"},
        {CHECK_REQUEST_VERSION_NEWER, "/protocolVersion"},
        {CHECK_REQUEST_HEAD_WRONG, ""},
    };
    struct fault_search search = {cause, ctx};
    if (thread->strange_resume.is_waiting) {
        consider_fault(&search, CHECK_RESUME_UNKNOWN_INTERRUPT, "/resume");
    }
    /* Only a request that does not fit its schema is walked a second time. */
    for (size_t i = 0; i < COUNT_OF(shape_checks); i++) {
        if (was_raised(ctx, shape_checks[i])) {
            schema_check(request_schema, input, "", consider_misfit, &search);
            break;
        }
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (was_raised(ctx, others[i].check)) {
            consider_fault(&search, others[i].check, others[i].pointer);
        }
    }
}
