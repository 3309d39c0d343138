#include "proxy/cmd/mock/example.h"

#include "core/json/build.h"
#include "proxy/system/clock.h"
#include "rule_examples.h"

#include <stdlib.h>

enum { DEFAULT_WINDOW_MS = 30000, HTTP_OK = 200 };

json_t *example_of(const agui_rule *rule) {
    return json_loads(rule_examples[rule->index].failing.scenario, JSON_ALLOW_NUL, NULL);
}

static struct slice text_of(const json_t *string) {
    return (struct slice){json_string_value(string), json_string_length(string)};
}

/* NULL if the member is null. */
static const char *text_at(const json_t *object, const char *key, const char *fallback) {
    const json_t *value = json_object_get(object, key);
    return value ? json_string_value(value) : fallback;
}

static void load_request(struct saved_exchange *exchange, const json_t *scenario) {
    const json_t *head = json_object_get(scenario, "requestHead");
    json_t *input = json_pack("{ss ss s[]}", "threadId", "t1", "runId", "r1", "messages");
    json_object_update(input, json_object_get(scenario, "request"));
    append_json(&exchange->body, input, JSON_COMPACT);
    exchange->method = strdup(text_at(head, "method", "POST"));
    exchange->path = strdup(text_at(head, "target", "/agent"));
    if (exchange->method && exchange->path) {
        exchange->question =
            question_read(exchange->method, exchange->path, buffer_slice(&exchange->body));
    } else {
        exchange->script.has_failed = true;
    }
    exchange->answers_runs = question_is_run(&exchange->question);
    exchange->script.keeps_cors = json_object_get(json_object_get(head, "headers"), "Origin");
}

static void add_field(struct fields *fields, const char *name, const char *value) {
    if (value) {
        fields_add(fields, slice_of(name), slice_of(value));
    }
}

static void load_head(struct script *script, const json_t *head, agui_time time) {
    struct fields fields = fields_with_limit(SIZE_MAX);
    add_field(&fields, "Content-Type", text_at(head, "contentType", "text/event-stream"));
    add_field(&fields, "Content-Encoding", text_at(head, "contentEncoding", NULL));
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(head, "headers"), name, value) {
        add_field(&fields, name, json_string_value(value));
    }
    const json_t *status = json_object_get(head, "status");
    script_add(script, (struct step){STEP_RESPONSE_HEAD, time, .bytes = buffer_slice(&fields.bytes),
                                     .status = status ? (int)json_integer_value(status) : HTTP_OK,
                                     .has_content_length =
                                         json_is_true(json_object_get(head, "hasContentLength"))});
    script->has_failed |= fields.bytes.status != BUFFER_OK;
    fields_fini(&fields);
}

static void append_hex(struct buffer *out, const char *digits) {
    for (char *end = NULL;; digits = end) {
        char byte = (char)strtoul(digits, &end, 16);
        if (end == digits) {
            return;
        }
        buffer_append(out, BYTES_OF(byte));
    }
}

/* Returns the milliseconds that the step lets pass. */
static json_int_t load_step(struct script *script, json_t *step, agui_time time) {
    struct slice verb = text_of(json_array_get(step, 0));
    const json_t *operand = json_array_get(step, 1);
    struct buffer bytes = buffer_with_limit(UINT32_MAX);
    if (json_is_object(step)) {
        append_json(&bytes, json_incref(step), JSON_COMPACT);
    } else if (slice_is(verb, "hex")) {
        append_hex(&bytes, json_string_value(operand));
    } else if (slice_is(verb, "repeat")) {
        for (json_int_t left = json_integer_value(json_array_get(step, 2)); left > 0; left--) {
            buffer_append(&bytes, text_of(operand));
        }
    } else {
        buffer_append(&bytes, text_of(slice_is(verb, "payload") ? operand : step));
    }
    if (json_is_object(step) || slice_is(verb, "payload")) {
        script_add_event(script, time, buffer_slice(&bytes), "\n\n");
    } else {
        script_add(script, (struct step){STEP_RESPONSE_BODY, time, .bytes = buffer_slice(&bytes)});
    }
    script->has_failed |= bytes.status != BUFFER_OK;
    buffer_fini(&bytes);
    return json_integer_value(operand);
}

/* A scenario may shorten a window, and its pauses with it. Here they must outlast the default. */
static agui_time millisecond_of(const json_t *scenario) {
    json_int_t window = json_integer_value(json_object_get(scenario, "stallMs"));
    window = window ? window : json_integer_value(json_object_get(scenario, "keepaliveMs"));
    return window ? (agui_time)MILLISECOND * DEFAULT_WINDOW_MS / window : MILLISECOND;
}

static bool load_exchange(struct collection *collection, const agui_rule *rule,
                          const json_t *scenario) {
    struct saved_exchange exchange = {
        .name = strdup(rule->id), .body = buffer_with_limit(SIZE_MAX), .is_reusable = true};
    load_request(&exchange, scenario);
    const json_t *head = json_object_get(scenario, "responseHead");
    agui_time millisecond = millisecond_of(scenario);
    agui_time time = json_integer_value(json_object_get(head, "afterMs")) * millisecond;
    load_head(&exchange.script, head, time);
    size_t index;
    json_t *step;
    json_array_foreach(json_object_get(scenario, "stream"), index, step) {
        time += load_step(&exchange.script, step, time) * millisecond;
    }
    /* Where the example's client gave up, the fault has shown, and the response may end. */
    bool breaks = slice_is(text_of(json_object_get(scenario, "ending")), "broken");
    script_end(&exchange.script, time, breaks ? AGUI_ENDING_BROKEN : AGUI_ENDING_COMPLETE);
    return collection_add(collection, &exchange);
}

bool example_load(struct collection *collection, const agui_rule *rule, const json_t *scenario) {
    size_t index;
    json_t *earlier;
    json_array_foreach(json_object_get(scenario, "earlier"), index, earlier) {
        if (!load_exchange(collection, rule, earlier)) {
            return false;
        }
    }
    return load_exchange(collection, rule, scenario);
}
