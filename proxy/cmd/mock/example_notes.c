#include "proxy/cmd/mock/example_notes.h"

#include "proxy/system/clock.h"

static void print_requests(const struct collection *collection) {
    if (collection->count == 1) {
        puts("Any request gets this answer, but the fault may need one like the example's:");
    } else {
        printf("The fault comes with the last of %zu requests on one thread, and only a proxy in "
               "front sees them all. The example's are:\n",
               collection->count);
    }
    for (size_t i = 0; i < collection->count; i++) {
        const struct saved_exchange *exchange = &collection->items[i];
        printf("  %s %s %.*s\n", exchange->method, exchange->path, (int)exchange->body.size,
               exchange->body.data);
    }
}

static bool has_word(const json_t *object, const char *key, const char *word) {
    return slice_is(slice_of(json_string_value(json_object_get(object, key))), word);
}

static void print_settings(const agui_rule *rule, const json_t *scenario) {
    if (rule->checks[0]->severity[AGUI_COLUMN_UNDECLARED] == AGUI_SEVERITY_OFF) {
        bool is_for_0x = rule->checks[0]->severity[AGUI_COLUMN_0X] != AGUI_SEVERITY_OFF;
        printf("check and serve report it with --profile %s.\n", is_for_0x ? "0.x" : "1.0");
    }
    size_t index;
    json_t *feature;
    json_array_foreach(json_object_get(scenario, "features"), index, feature) {
        printf("check and serve report it with --features %s.\n", json_string_value(feature));
    }
    if (has_word(json_object_get(scenario, "responseHead"), "contentType",
                 "application/x-ndjson")) {
        puts("check accepts this type, and will report it with --header 'Accept: "
             "text/event-stream'.");
    }
    if (has_word(scenario, "source", "recording")) {
        puts("check reports it only for a saved response that comes without its request.");
    }
}

void example_print_notes(const agui_rule *rule, const json_t *scenario,
                         const struct collection *collection, double speed) {
    const struct saved_exchange *last = &collection->items[collection->count - 1];
    printf("%s: %s\n%s\n", rule->id, rule->title,
           json_string_value(json_object_get(scenario, "about")));
    if (rule->checks[0]->blames == AGUI_BLAME_CLIENT) {
        printf("This rule blames the client, so no agent can break it. The mock plays the agent's "
               "part; put the proxy in front of it to see whether your frontend breaks the rule. "
               "`agui-proxy rules %s` shows how the example's does.\n",
               rule->id);
    }
    if (last->script.keeps_cors) {
        puts("The mock leaves CORS as the example has it, so the fault needs a page on another "
             "origin.");
    }
    if (json_object_get(scenario, "request") || collection->count > 1) {
        print_requests(collection);
    }
    print_settings(rule, scenario);
    double seconds = (double)script_duration(&last->script) / SECOND;
    if (seconds > 0) {
        printf("The fault is in the timing: the answer takes %g s%s.\n", seconds,
               speed == 1 ? "" : " at --speed 1, and may not show it at another");
    }
}
