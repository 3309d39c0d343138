/* Paths into the data model: that of an update, and those that components bind to. */
#include "core/a2ui/list.h"
#include "core/a2ui/tokens.h"

/* A finding's pointer has room for no more steps than this. */
enum { MAX_STEPS = POINTER_CAPACITY / 2 };

/* Longer than show() keeps, so that it marks a cut. */
struct correction {
    size_t size;
    char text[SHOWN_BYTES + 8];
};

static bool is_absolute(struct slice path) {
    return slice_starts_with(path, SLICE("/"));
}

static struct slice without_root_sign(struct slice path) {
    static const char *const signs[] = {"$.", "$/", "./", "#/"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (slice_starts_with(path, slice_of(signs[i]))) {
            return slice_after(path, strlen(signs[i]));
        }
    }
    return path;
}

/* Escapes stray tildes. With `from_top` it adds the slash too, and reads a.b[0] as steps. */
static struct shown show_corrected(struct slice path, bool from_top) {
    struct correction out = {from_top, "/"};
    bool is_dotted = from_top && !memchr(path.data, '/', path.size);
    path = from_top ? without_root_sign(path) : path;
    for (size_t i = 0; i < path.size && out.size + 2 <= sizeof out.text; i++) {
        char c = path.data[i];
        if (is_dotted && (c == '.' || c == '[')) {
            out.text[out.size] = '/';
            out.size += out.text[out.size - 1] != '/';
        } else if (!is_dotted || c != ']') {
            out.text[out.size++] = c;
        }
        if (c == '~' && pointer_has_stray_tilde(slice_up_to(slice_after(path, i), 2))) {
            out.text[out.size++] = '0';
        }
    }
    return show((struct slice){out.text, out.size});
}

void judge_update_path(const struct spot *spot, struct jvalue path) {
    struct slice text = text_of(context_of(spot), path);
    if (text.data && !pointer_is_valid(text)) {
        fault(spot, CHECK_PATH_MALFORMED, "/path", text,
              "the path %s of updateDataModel is no JSON Pointer; write %s", show(text).text,
              show_corrected(text, !is_absolute(text)).text);
    }
}

struct search {
    const struct definition *definition;
    enum check check; /* which of the two faults is looked for */
    size_t depth;
    struct {
        struct jvalue key; /* absent in an array */
        size_t index;
    } steps[MAX_STEPS];
};

static struct pointer pointer_to_path(const struct search *search, struct slice last_key) {
    struct pointer pointer = {0};
    for (size_t i = 0; i < search->depth && i < MAX_STEPS; i++) {
        if (jvalue_exists(search->steps[i].key)) {
            pointer_push_key(&pointer, JVALUE_PREFIX(search->steps[i].key));
        } else {
            pointer_push_index(&pointer, search->steps[i].index);
        }
    }
    pointer_push_key(&pointer, last_key);
    return pointer;
}

static void judge_path(const struct search *search, const char *key, struct jvalue path) {
    const struct spot *spot = &search->definition->spot;
    struct slice text = text_of(context_of(spot), path);
    bool is_malformed = pointer_has_stray_tilde(text);
    bool is_relative = text.data && text.size && !is_absolute(text) && !slice_is(text, ".");
    bool is_faulty =
        search->check == CHECK_PATH_MALFORMED ? is_malformed : !is_malformed && is_relative;
    if (!is_faulty || !fault_is_new(spot, search->check, text)) {
        return;
    }
    fault(spot, search->check, pointer_to_path(search, slice_of(key)).text, text,
          "the path %s %s; write %s", show(text).text,
          is_malformed ? "has a '~' that is neither '~0' nor '~1'"
                       : "is relative, but no template is around it",
          show_corrected(text, !is_malformed).text);
}

/* `tokens` has just opened something. A binding is an object with one key, and a string there. */
static void judge_if_binding(const struct search *search, struct tokens tokens) {
    const char *key = search->definition->spot.dialect == DIALECT_1_0 ? "@path" : "path";
    if (tokens_next(&tokens) == TOKEN_KEY && jvalue_is(tokens.string, key) &&
        tokens_next(&tokens) == TOKEN_STRING && tokens_next(&tokens) == TOKEN_CLOSE) {
        judge_path(search, key, tokens.string);
    }
}

static void search_property(struct search *search, struct jvalue name, struct jvalue value) {
    struct tokens tokens = tokens_of(value);
    struct jvalue key = name; /* of what comes next; absent for an array's item */
    for (enum token token; (token = tokens_next(&tokens)) != TOKEN_END;) {
        if (token == TOKEN_OPEN) {
            /* The values in these maps may be bindings, but the maps are none. */
            if (!jvalue_is(key, "context") && !jvalue_is(key, "args")) {
                judge_if_binding(search, tokens);
            }
            search->depth++;
        }
        search->depth -= token == TOKEN_CLOSE;
        key = token == TOKEN_KEY ? tokens.string : NO_JVALUE;
        size_t top = search->depth - 1;
        if (top < MAX_STEPS && token == TOKEN_COMMA) {
            search->steps[top].index++;
        } else if (top < MAX_STEPS && (token == TOKEN_OPEN || token == TOKEN_KEY)) {
            search->steps[top].key = key;
            search->steps[top].index = 0;
        }
    }
}

static void judge_paths(const struct definition *definition, enum check check) {
    if (!definition->type.basic || definition->spot.dialect == DIALECT_0_8) {
        return;
    }
    /* The steps are large, and each is set before it is read. */
    struct search search;
    search.definition = definition;
    search.check = check;
    bool is_icon = strcmp(definition->type.basic->name, "Icon") == 0;
    for (struct jwalk walk = jwalk_members(definition->body); jwalk_next(&walk);) {
        if (walk.value.kind < J_ARRAY || jvalue_is(walk.key, "metadata") ||
            (is_icon && jvalue_is(walk.key, "name"))) {
            continue;
        }
        search.depth = 1;
        search.steps[0].key = walk.key;
        search.steps[0].index = 0;
        if (jvalue_is(walk.key, "children") &&
            jvalue_exists(jvalue_get(walk.value, "componentId"))) {
            judge_path(&search, "path", jvalue_get(walk.value, "path"));
        } else {
            search_property(&search, walk.key, walk.value);
        }
    }
}

void judge_path_escapes(const struct definition *definition) {
    if (mentions(definition->json, SLICE("~")) || mentions(definition->json, SLICE("\\u"))) {
        judge_paths(definition, CHECK_PATH_MALFORMED);
    }
}

void judge_path_scope(const struct definition *definition) {
    judge_paths(definition, CHECK_PATH_OUT_OF_SCOPE);
}
