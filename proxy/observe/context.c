#include "proxy/observe/context.h"

#include "proxy/system/random.h"

bool observer_context_init(struct observer_context *context, const struct settings *settings,
                           const struct sink *const sink_table[]) {
    struct {
        unsigned char thread_key[16];
        uint64_t first_request_id;
        struct hash_key trace_key;
    } random;
    context->budget = agui_budget_new(settings->max_validation_bytes);
    if (!context->budget || !router_init(&context->router, settings) ||
        !random_fill(&random, sizeof random)) {
        return false;
    }
    pthread_mutex_init(&context->records.lock, NULL);
    context->records.next_request_id = random.first_request_id;
    context->records.trace_ids.key = random.trace_key;
    if (settings->core.remembered_threads &&
        !(context->thread_memory =
              agui_threads_new(settings->core.remembered_threads, settings->core.thread_lifetime,
                               random.thread_key))) {
        return false;
    }
    struct sink_setup setup = {
        .settings = settings,
        .records = &context->records,
        .labels = &context->router.labels,
        .budget = context->budget,
        .baseline = context->baseline,
        .sinks = &context->sinks,
        .thread_slots = THREAD_SLOTS_PER_WORKER * settings->workers,
    };
    return sinks_start(&context->sinks, sink_table, &setup);
}

void observer_context_fini(struct observer_context *context) {
    sinks_stop(&context->sinks);
    agui_baseline_free(context->baseline);
    agui_budget_free(context->budget);
    if (context->thread_memory) {
        agui_threads_free(context->thread_memory);
    }
    router_fini(&context->router);
}
