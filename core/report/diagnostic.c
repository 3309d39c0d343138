#include "core/report/diagnostic.h"

#include "core/exchange/exchange.h"

#include <stdlib.h>

struct diagnostic diagnostic_of(const agui_finding *finding, const char *origin) {
    return (struct diagnostic){.finding = *finding,
                               .origin = origin,
                               .identity = {{[IDENTITY_RULE] = finding->rule->id,
                                             [IDENTITY_EVENT_TYPE] = finding->event_type,
                                             [IDENTITY_POINTER] = finding->pointer}}};
}

struct diagnostic diagnostic_now(const agui_validator *validator, const agui_finding *finding,
                                 const char *origin) {
    const struct findings *findings = &validator->ctx.findings;
    return (struct diagnostic){.finding = *finding,
                               .origin = origin,
                               .identity =
                                   identity_of(&validator->ctx, finding, &findings->current),
                               .shows_identity = findings->baseline != NULL,
                               .is_known = is_known(&findings->current)};
}

struct diagnostic *diagnostic_copy(struct diagnostic original) {
    agui_finding *finding = &original.finding;
    const char **parts = original.identity.parts;
    const char **strings[] = {&finding->message,      &finding->event_type,  &finding->pointer,
                              &finding->spec_url,     &finding->thread_id,   &finding->run_id,
                              &original.file,         &original.origin,      &parts[IDENTITY_CHECK],
                              &parts[IDENTITY_ROUTE], &parts[IDENTITY_TOOL], &parts[IDENTITY_STEP]};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        size += slice_of(*strings[i]).size + 1;
    }
    struct diagnostic *copy = malloc(sizeof *copy + size);
    if (!copy) {
        return NULL;
    }
    char *room = (char *)(copy + 1);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        const char *text = *strings[i];
        if (text) {
            *strings[i] = room;
            room = stpcpy(room, text) + 1;
        }
    }
    parts[IDENTITY_EVENT_TYPE] = finding->event_type;
    parts[IDENTITY_POINTER] = finding->pointer;
    *copy = original;
    return copy;
}
