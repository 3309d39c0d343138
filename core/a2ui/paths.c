/* Paths into the data model: that of an update, and those that components bind to. */
#include "core/a2ui/bindings.h"
#include "core/a2ui/data.h"
#include "core/a2ui/links.h"

/* Longer than show() keeps, so that it marks a cut. */
struct correction {
    size_t size;
    char text[SHOWN_BYTES + 8];
};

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
    return show_name((struct slice){out.text, out.size});
}

/* v0.8's specification itself writes paths with no slash, and its renderer has no escapes. */
bool judge_update_path(const struct spot *spot, struct jvalue path) {
    struct slice text = text_of(context_of(spot), path);
    bool is_0_8 = spot->dialect == DIALECT_0_8;
    if (!text.data || (is_0_8 ? !pointer_has_stray_tilde(text) : pointer_is_valid(text))) {
        return true;
    }
    fault(spot, is_0_8 ? CHECK_PATH_IRREGULAR : CHECK_PATH_MALFORMED, "/path", text,
          "the path %s of %s is no JSON Pointer; write %s", show_name(text).text,
          operation_keys[spot->operation], show_corrected(text, !path_is_absolute(text)).text);
    return false;
}

struct path_search {
    const struct definition *definition;
    enum check check; /* which fault is looked for */
};

static void judge_path(const struct path_search *search, struct jvalue path) {
    const struct spot *spot = &search->definition->spot;
    struct slice text = text_of(context_of(spot), path);
    bool is_malformed = pointer_has_stray_tilde(text);
    bool is_relative = text.data && text.size && !path_is_absolute(text) && !slice_is(text, ".");
    bool is_faulty =
        search->check == CHECK_PATH_OUT_OF_SCOPE ? !is_malformed && is_relative : is_malformed;
    if (!is_faulty || !fault_is_new(spot, search->check, text)) {
        return;
    }
    fault(spot, search->check, a2ui_locate(spot->list->a2ui, search->definition->json, path).text,
          text, "the path %s %s; write %s", show_name(text).text,
          is_malformed ? "has a '~' that is neither '~0' nor '~1'"
                       : "is relative, but no template is around it",
          show_corrected(text, !is_malformed).text);
}

static void judge_binding(void *context, const struct binding *binding) {
    const struct path_search *search = context;
    /* Early catalogs had an icon's outline there. */
    bool is_outline = search->check != CHECK_PATH_IRREGULAR &&
                      strcmp(search->definition->type.basic, "Icon") == 0 &&
                      jvalue_is(binding->property, "name");
    if (!is_outline) {
        judge_path(search, binding->path);
    }
}

static void judge_template(void *context, const struct link *link) {
    judge_path(context, link->path);
}

static void judge_paths(const struct definition *definition, enum check check) {
    struct path_search search = {definition, check};
    links_visit_hard(definition, judge_template, &search);
    bindings_visit(definition, judge_binding, &search);
}

static bool has_certain_paths(const struct definition *definition) {
    return definition->type.basic && definition->spot.dialect != DIALECT_0_8;
}

void judge_path_escapes(const struct definition *definition) {
    if (!mentions(definition->json, SLICE("~")) && !mentions(definition->json, SLICE("\\u"))) {
        return;
    }
    if (has_certain_paths(definition)) {
        judge_paths(definition, CHECK_PATH_MALFORMED);
    }
    if (definition->type.schema) {
        judge_paths(definition, CHECK_PATH_IRREGULAR);
    }
}

void judge_path_scope(const struct definition *definition) {
    if (has_certain_paths(definition)) {
        judge_paths(definition, CHECK_PATH_OUT_OF_SCOPE);
    }
}

bool path_has_fault(const struct definition *definition, struct jvalue path) {
    const struct spot *spot = &definition->spot;
    return !fault_is_new(spot, CHECK_PATH_MALFORMED, text_of(context_of(spot), path));
}
