#include "proxy/sinks/spans/usage.h"

#include <math.h>

enum { PROVIDER = TOKEN_KINDS, MODEL, MEMBERS };

/* Both protocols count the last three as parts of the first two. */
static const char *const members[MEMBERS] = {
    "inputTokens", "outputTokens", "reasoningTokens", "cachedInputTokens", "cacheWriteInputTokens",
    "provider",    "model"};
static const char *const keys[TOKEN_KINDS] = {
    "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens",
    "gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_creation.input_tokens"};

static void add_tokens(struct token_usage *usage, size_t kind, struct jvalue value) {
    const double most = 0x1p53;
    double count = jvalue_number(value);
    if (count >= 0 && count == floor(count) && (double)usage->tokens[kind] + count <= most) {
        usage->tokens[kind] += (int64_t)count;
        usage->has_tokens[kind] = true;
    }
}

static void keep_if_shared(struct span_label *shared, struct jvalue value, bool is_first) {
    struct span_label label;
    span_label_set(is_first ? shared : &label, value);
    if (!is_first && strcmp(shared->text, label.text) != 0) {
        shared->text[0] = '\0';
    }
}

void usage_read(struct token_usage *usage, struct jvalue entries) {
    for (struct jwalk walk = jwalk_items(entries); jwalk_next(&walk);) {
        if (walk.index == 0) {
            *usage = (struct token_usage){0};
        }
        struct jvalue found[MEMBERS];
        jvalue_pick(walk.value, MEMBERS, members, found);
        for (size_t kind = 0; kind < TOKEN_KINDS; kind++) {
            add_tokens(usage, kind, found[kind]);
        }
        keep_if_shared(&usage->provider, found[PROVIDER], walk.index == 0);
        keep_if_shared(&usage->model, found[MODEL], walk.index == 0);
    }
}

void usage_describe(const struct token_usage *usage, struct attributes *attributes) {
    /* The conventions require a provider. Short of that, all we know is the protocol. */
    const char *provider = *usage->provider.text ? usage->provider.text : "ag_ui";
    attributes_text(attributes, "gen_ai.provider.name", provider);
    attributes_text(attributes, "gen_ai.response.model", usage->model.text);
    for (size_t kind = 0; kind < TOKEN_KINDS; kind++) {
        if (usage->has_tokens[kind]) {
            attributes_integer(attributes, keys[kind], usage->tokens[kind]);
        }
    }
}
