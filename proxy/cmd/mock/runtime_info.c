#include "proxy/cmd/mock/runtime_info.h"

#include "core/json/build.h"

#include <microhttpd.h>

/* Cuts `path` at its last slash, and returns what followed. Absent if there is no slash. */
static struct slice take_last_segment(struct slice *path) {
    const char *slash = slice_find_last(*path, '/');
    if (!slash) {
        return NO_SLICE;
    }
    struct slice segment = slice_between(slash + 1, path->data + path->size);
    *path = slice_between(path->data, slash);
    return segment;
}

/* The ID of ".../agent/ID/run", or an absent one. */
static struct slice agent_in_path(const char *path) {
    struct slice rest = slice_of(path);
    struct slice action = take_last_segment(&rest);
    struct slice id = take_last_segment(&rest);
    bool fits = id.size && slice_is(take_last_segment(&rest), "agent") &&
                (slice_is(action, "run") || slice_is(action, "connect"));
    return fits ? id : NO_SLICE;
}

static json_t *list_agents(const struct collection *collection, bool is_by_envelope) {
    json_t *agents = json_object();
    for (size_t i = 0; i < collection->count; i++) {
        const struct question *question = &collection->items[i].question;
        struct slice id =
            is_by_envelope ? JVALUE_PREFIX(question->agent_id) : agent_in_path(question->path);
        char name[SHOWN_BYTES];
        copy_as_utf8(name, sizeof name, id);
        if (id.size) {
            agents =
                object_with(agents, name, json_pack("{ss ss}", "name", name, "description", ""));
        }
    }
    return agents;
}

bool runtime_info_answer(const struct collection *collection, const struct question *live,
                         struct script *script) {
    bool is_by_envelope = strcmp(live->action, "info") == 0;
    if (!is_by_envelope && strcmp(live->action, "GET info") != 0) {
        return false;
    }
    json_t *agents = list_agents(collection, is_by_envelope);
    if (json_object_size(agents) == 0) {
        json_decref(agents);
        return false;
    }
    struct buffer text = buffer_with_limit(SIZE_MAX);
    append_json(&text,
                json_pack("{ss so ss sb}", "version", "mock", "agents", agents, "mode", "sse",
                          "telemetryDisabled", true),
                JSON_COMPACT);
    script_with_body(script, MHD_HTTP_OK, SLICE("Content-Type\0application/json\0"),
                     buffer_slice(&text));
    script->has_failed |= text.status != BUFFER_OK;
    buffer_fini(&text);
    return true;
}
