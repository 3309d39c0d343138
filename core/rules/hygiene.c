#include "core/rules/hygiene.h"

#include "core/catalog/feature_matrix.h"

void on_raw(struct context *ctx, const struct event *event) {
    struct jvalue type = jvalue_get(event_field(event, FIELD_EVENT), "type");
    enum event_type wrapped = event_type_named(JVALUE_PREFIX(type));
    if (wrapped) {
        report(ctx, CHECK_RAW_WRAPS_EVENT, here("/event/type"),
               "RAW wraps a %s, which clients do not unwrap; send that event itself",
               event_type_name(wrapped));
    }
}

/* Frameworks match these by name, so a prefix would break them. */
static const char *const framework_names[] = {
    /* @ag-ui/client, CopilotKit and Mastra */
    "PredictState", "Exit", "on_interrupt", "stop",
    /* LangGraph, which passes on the events that it has acted on */
    "manually_emit_message", "manually_emit_tool_call", "manually_emit_state", "exit",
    "copilotkit_manually_emit_message", "copilotkit_manually_emit_tool_call",
    "copilotkit_manually_emit_intermediate_state", "copilotkit_exit",
    /* TanStack AI */
    "approval-requested", "ui-resource",
    /* Microsoft Agent Framework */
    "function_approval_request", "request_info", "usage"};

static bool is_framework_name(const struct context *ctx, struct slice name) {
    return !is_0x(ctx) &&
           slice_find(name, framework_names, COUNT_OF(framework_names)) < COUNT_OF(framework_names);
}

void on_custom(struct context *ctx, const struct event *event) {
    struct slice name = text_of(ctx, event_field(event, FIELD_NAME));
    if (!name.data || memchr(name.data, '.', name.size) || memchr(name.data, ':', name.size) ||
        memchr(name.data, '/', name.size)) {
        return;
    }
    if (slice_is(name, "PredictState")) {
        ctx->features |= FEATURE_BIT(FEATURE_PREDICTIVE_STATE);
    }
    if (!is_framework_name(ctx, name) && first_in_run(ctx, RULE_AGUI903, event->type, name)) {
        report(
            ctx, CHECK_CUSTOM_NAME_BARE, here("/name"),
            "the CUSTOM name %s may clash with another's; unless a framework expects it, give it a "
            "prefix, as in 'acme.progress'",
            show(name).text);
    }
}

void judge_omissions(struct hygiene *hygiene, bool agent_had_its_chance) {
    const struct context *ctx = hygiene->ctx;
    bool has_events = is_0x(ctx) ? ctx->summary.events > 0 : hygiene->has_typed_event;
    if (has_events && !hygiene->has_timestamp) {
        report(hygiene->ctx, CHECK_NO_TIMESTAMPS, whole_stream(),
               "no event has a timestamp; add one in epoch milliseconds to make delays traceable");
    }
    const unsigned shared_state = FEATURE_BIT(FEATURE_SHARED_STATE);
    bool is_used = is_0x(ctx) ? hygiene->has_snapshot : ctx->features & shared_state;
    if (agent_had_its_chance && (ctx->config->declared_features & shared_state) && !is_used) {
        report(hygiene->ctx, CHECK_SHARED_STATE_UNUSED, whole_stream(),
               "the feature shared-state is declared, but no %s came; send a STATE_SNAPSHOT, or "
               "drop the declaration",
               is_0x(ctx) ? "snapshot" : "state event");
    }
}
