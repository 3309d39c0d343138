#include "core/feature_matrix.h"
#include "core/rules/rules.h"

void on_raw(agui_validator *v, const struct event *event) {
    struct jprefix storage;
    struct jvalue type = jvalue_get(event_field(event, FIELD_EVENT), "type");
    enum event_type wrapped = event_type_named(jvalue_prefix(type, &storage));
    if (wrapped) {
        report(v, CHECK_RAW_WRAPS_EVENT, here(v, "/event/type"),
               "RAW wraps a %s, which clients do not unwrap; send that event itself",
               event_type_name(wrapped));
    }
}

void on_custom(agui_validator *v, const struct event *event) {
    struct slice name = text_of(v, event_field(event, FIELD_NAME));
    if (!name.data || memchr(name.data, '.', name.size) || memchr(name.data, ':', name.size) ||
        memchr(name.data, '/', name.size)) {
        return;
    }
    if (slice_is(name, "PredictState")) {
        v->features |= FEATURE_BIT(FEATURE_PREDICTIVE_STATE);
    }
    if (first_in_run(v, RULE_AGUI903, event->type, name)) {
        report(
            v, CHECK_CUSTOM_NAME_BARE, here(v, "/name"),
            "the CUSTOM name %s may clash with another's; give it a prefix, as in 'acme.progress'",
            show(name).text);
    }
}
