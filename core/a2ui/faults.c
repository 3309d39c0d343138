/* From a broken A2UI check to a finding: its pointer and wording, once per cause, now or later. */
#include "core/a2ui/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_CAPACITY = 2048, MAX_LISTED_NAMES = 8 };

/* What makes two faults one. It has no event or array index, since the middleware repeats a tool's
 * messages in an activity, and regroups them. */
struct cause {
    uint64_t rule;
    fingerprint surface;
    fingerprint component;
    fingerprint subject;
};

struct held_fault {
    STAILQ_ENTRY(held_fault) link;
    struct cause cause;
    enum check check;
    struct place place;
    struct pointer pointer;
    char message[];
};

static struct cause cause_of(const struct spot *spot, enum check check, struct slice subject) {
    enum rule rule = catalog_checks[check].rule->index;
    /* A missing id or a loop is one cause, whichever component leads to it. */
    bool has_component =
        spot->component && rule != RULE_MISSING_CHILD && rule != RULE_COMPONENT_CYCLE;
    return (struct cause){rule, spot->surface ? spot->surface->entry.hash : 0,
                          has_component ? spot->component->entry.hash : 0,
                          fingerprint_text(context_of(spot), subject)};
}

/* Each attempt has its own set of causes, as its faults are not reported until the run ends. */
static struct entry cause_probe(const struct a2ui *a2ui, const struct cause *cause,
                                const struct render_attempt *attempt) {
    return table_probe(&a2ui->ctx->hash_key, attempt ? attempt->serial : 0, BYTES_OF(*cause));
}

static bool note_if_new(struct a2ui *a2ui, struct entry probe) {
    return !table_find(&a2ui->run.reported, &probe) &&
           a2ui_record(a2ui, &a2ui->run.bytes, &a2ui->run.reported, probe, sizeof probe);
}

bool spot_is_history(const struct spot *spot) {
    return spot->origin.place.index < spot->list->a2ui->judged_from &&
           spot->list->carrier != CARRIER_REQUEST;
}

bool fault_is_new(const struct spot *spot, enum check check, struct slice subject) {
    const struct a2ui *a2ui = spot->list->a2ui;
    struct cause cause = cause_of(spot, check, subject);
    struct entry probe = cause_probe(a2ui, &cause, spot->list->attempt);
    return !spot_is_history(spot) && !table_find(&a2ui->run.reported, &probe);
}

static struct pointer pointer_to(const struct spot *spot, const char *tail) {
    struct pointer head = {0};
    if (spot->origin.array && spot->origin.index == NO_ITEM) {
        head = pointer_format("%s", spot->origin.array);
    } else if (spot->origin.array) {
        head = pointer_format("%s/%u%s", spot->origin.array, (unsigned)spot->origin.index,
                              spot->origin.is_patch_value ? "/value" : "");
    }
    if (spot->operation != OP_NONE) {
        pointer_push_key(&head, slice_of(operation_keys[spot->operation]));
    }
    if (spot->position != NO_INDEX) {
        pointer_push_key(&head, SLICE("components"));
        pointer_push_index(&head, spot->position);
    }
    pointer_append(&head, slice_of(tail));
    return head;
}

size_t spot_name_ids(const struct spot *spot, char text[IDS_CAPACITY]) {
    if (spot->component) {
        return (size_t)snprintf(text, IDS_CAPACITY, "surface %s, component %s: ",
                                show_name(spot->surface->entry.key).text,
                                show_name(spot->component->entry.key).text);
    }
    if (spot->surface) {
        return (size_t)snprintf(text, IDS_CAPACITY,
                                "surface %s: ", show_name(spot->surface->entry.key).text);
    }
    return 0;
}

/* A request that was not read may have declared another catalog under the same id. */
static struct site site_of(const struct a2ui *a2ui, enum check check, const struct place *place,
                           const struct pointer *pointer, bool lowered) {
    enum rule rule = catalog_checks[check].rule->index;
    bool rests_on_catalog = rule == RULE_UNKNOWN_COMPONENT || rule == RULE_MISSING_PROPERTY ||
                            rule == RULE_INVALID_PROPERTY;
    return info_if(lowered || (rests_on_catalog && a2ui->missed_the_request),
                   site_at(place, pointer->text[0] ? pointer->text : NULL));
}

static void hold(const struct spot *spot, const struct held_fault *fault, const char *message) {
    struct a2ui *a2ui = spot->list->a2ui;
    size_t size = strlen(message) + 1;
    struct held_fault *held = a2ui_allocate(a2ui, &a2ui->run.bytes, sizeof *held + size);
    if (held) {
        *held = *fault;
        memcpy(held->message, message, size);
        STAILQ_INSERT_TAIL(&spot->list->attempt->faults, held, link);
    }
}

void fault(const struct spot *spot, enum check check, const char *tail, struct slice subject,
           const char *format, ...) {
    struct a2ui *a2ui = spot->list->a2ui;
    struct cause cause = cause_of(spot, check, subject);
    if (spot_is_history(spot) || a2ui->schemas.checker.doubts & ~(unsigned)DOUBT_UNKNOWN ||
        !note_if_new(a2ui, cause_probe(a2ui, &cause, spot->list->attempt))) {
        return;
    }
    char message[MESSAGE_CAPACITY];
    size_t used = spot_name_ids(spot, message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    struct pointer pointer = pointer_to(spot, tail);
    if (spot->list->attempt) {
        hold(spot, &(struct held_fault){{NULL}, cause, check, spot->origin.place, pointer},
             message);
    } else if (spot->list->carrier == CARRIER_REQUEST) {
        report(a2ui->ctx, check, once_recognised(in_request(pointer.text)), "%s", message);
    } else {
        report(a2ui->ctx, check, site_of(a2ui, check, &spot->origin.place, &pointer, false), "%s",
               message);
    }
}

void faults_release(struct a2ui *a2ui, const struct render_attempt *attempt, bool lowered) {
    for (const struct held_fault *held = STAILQ_FIRST(&attempt->faults); held;
         held = STAILQ_NEXT(held, link)) {
        /* The user never sees what was retried. */
        bool is_void = lowered && catalog_checks[held->check].rule->is_symptom;
        if (!is_void && note_if_new(a2ui, cause_probe(a2ui, &held->cause, NULL))) {
            struct site site = site_of(a2ui, held->check, &held->place, &held->pointer, lowered);
            report(a2ui->ctx, held->check,
                   about(subject_keep_tool(a2ui->ctx, SLICE(RENDER_TOOL)), site), "%s",
                   held->message);
        }
    }
}

void faults_free(struct render_attempt *attempt) {
    for (struct held_fault *next, *held = STAILQ_FIRST(&attempt->faults); held; held = next) {
        next = STAILQ_NEXT(held, link);
        free(held);
    }
}

struct pointer pointer_to_key(struct jvalue key) {
    struct pointer pointer = {0};
    pointer_push_key(&pointer, JVALUE_PREFIX(key));
    return pointer;
}

bool name_list_add(struct name_list *list, const char *separator, struct slice name) {
    struct shown shown = show_name(name);
    size_t used = strlen(list->text);
    size_t room = sizeof list->text - used;
    if (list->count == MAX_LISTED_NAMES || strlen(separator) + strlen(shown.text) >= room) {
        return false;
    }
    stpcpy(stpcpy(list->text + used, list->count++ ? separator : ""), shown.text);
    return true;
}
