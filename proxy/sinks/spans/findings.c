#include "proxy/sinks/spans/findings.h"

/* One rule must not crowd out the others. */
enum { MAX_REPEATS = 10, MAX_EVENT_ATTRIBUTES = 10 };

struct span_finding {
    struct span_finding *older;
    size_t bytes;
    const agui_rule *rule;
    agui_time at;
    Otlp__Event event;
    struct attribute room[MAX_EVENT_ATTRIBUTES];
    Otlp__Attribute *list[MAX_EVENT_ATTRIBUTES];
    char texts[];
};

static bool has_room(const struct span_findings *findings, const agui_rule *rule) {
    size_t repeats = 0;
    for (const struct span_finding *kept = findings->newest; kept; kept = kept->older) {
        repeats += kept->rule == rule;
    }
    return repeats < MAX_REPEATS && findings->count < MAX_SPAN_EVENTS;
}

static void describe(const agui_finding *finding, struct attributes *attributes) {
    attributes_text(attributes, "agui.rule", finding->rule->id);
    attributes_text(attributes, "agui.severity", agui_severity_name(finding->severity));
    attributes_text(attributes, "agui.blames", agui_blame_name(finding->blames));
    attributes_text(attributes, "agui.spec_url", finding->spec_url);
    if (finding->event_index >= 0) {
        attributes_integer(attributes, "agui.event.index", finding->event_index);
    }
    if (finding->breaks_client) {
        attributes_truth(attributes, "agui.breaks_client", true);
    }
    if (finding->rule->is_symptom) {
        attributes_truth(attributes, "agui.symptom", true);
    }
}

void span_findings_add(struct span_findings *findings, struct trace *trace,
                       const agui_finding *finding, agui_time at) {
    static const char *const keys[] = {"agui.message", "agui.event.type", "agui.pointer"};
    const char *texts[] = {finding->message, finding->event_type, finding->pointer};
    size_t bytes = sizeof(struct span_finding);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        texts[i] = texts[i] ? texts[i] : "";
        bytes += strlen(texts[i]) + 1;
    }
    struct span_finding *kept =
        has_room(findings, finding->rule) ? trace_allocate(trace, bytes) : NULL;
    if (!kept) {
        findings->dropped++;
        return;
    }
    struct attributes attributes = ATTRIBUTES_IN(kept->room, kept->list);
    describe(finding, &attributes);
    char *copy = kept->texts;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *end = stpcpy(copy, texts[i]);
        attributes_text(&attributes, keys[i], copy);
        copy = end + 1;
    }
    otlp__event__init(&kept->event);
    kept->event.name = "agui.finding";
    kept->event.attributes = attributes.list;
    kept->event.n_attributes = attributes.count;
    kept->older = findings->newest;
    kept->bytes = bytes;
    kept->rule = finding->rule;
    kept->at = at;
    findings->newest = kept;
    findings->count++;
}

void span_findings_attach(const struct span_findings *findings, const struct trace *trace,
                          struct ended_span *span, Otlp__Event *room[MAX_SPAN_EVENTS]) {
    span->events = room;
    span->event_count = findings->count;
    span->dropped_events = findings->dropped;
    /* Some are found after the run's end, and viewers hide events outside their span. */
    agui_time latest = span->ended_at;
    size_t index = findings->count;
    for (struct span_finding *kept = findings->newest; kept; kept = kept->older) {
        latest = kept->at < latest ? kept->at : latest;
        kept->event.unix_ns = trace_unix_ns(trace, latest);
        room[--index] = &kept->event;
    }
}

void span_findings_fini(struct span_findings *findings, struct trace *trace) {
    for (struct span_finding *older, *kept = findings->newest; kept; kept = older) {
        older = kept->older;
        trace_free(trace, kept, kept->bytes);
    }
    *findings = (struct span_findings){0};
}
