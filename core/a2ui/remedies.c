/* What a path that finds nothing was meant to be. */
#include "core/a2ui/survey.h"
#include "core/base/nearness.h"

enum { MOST_SLIPS = 2 };

static bool would_serve(struct survey *survey, const struct use *use, struct jnode from,
                        struct slice path) {
    struct jnode node = find(survey, from, path, is_0_8(use)).node;
    /* No basic type shows an object or an array. */
    return serves(survey, use, node) &&
           (use->repeated || !use->owner->definition->type.basic || !node.is_open);
}

static void propose(struct use *use, enum remedy remedy, struct slice path, struct slice step) {
    use->remedy = remedy;
    use->step_at = (size_t)(step.data - path.data);
    use->step_size = step.size;
}

static struct slice after_step(struct slice path, struct slice step) {
    return slice_between(step.data + step.size, path.data + path.size);
}

/* A finding may quote this. Any other key may be the user's, such as an email address. */
static bool is_plain_name(struct slice key) {
    size_t i = 0;
    while (i < key.size && !strchr("@ ./~\\", key.data[i])) {
        i++;
    }
    return i == key.size;
}

static void look_for_near_name(struct survey *survey, struct use *use, struct slice path,
                               struct data_place place) {
    struct tree *tree = survey->tree;
    size_t count = tree_is_object(tree, place.parent) ? data_item_count(tree, place.parent) : 0;
    for (size_t i = 0; i < count && !use->remedy && is_sound(survey); i++) {
        struct jnode key = tree_container(tree, place.parent)->children[2 * i];
        struct slice name = tree_text(tree, key);
        name = (struct slice){name.data + 1, name.size - 2};
        survey->work_left -= 1 + (int64_t)(name_distance_work(place.step, name, MOST_SLIPS + 1) /
                                           PATH_BYTES_PER_WORK);
        if (name_is_slip(place.step, name) && is_plain_name(name) &&
            would_serve(survey, use, data_item(tree, place.parent, i),
                        after_step(path, place.step))) {
            propose(use, USE_NEAR_NAME, path, place.step);
            use->near_key = key;
        }
    }
}

static bool is_same(struct jnode a, struct jnode b) {
    return a.at == b.at && a.is_open == b.is_open;
}

void look_for_remedy(struct survey *survey, struct use *use, struct slice path, struct jnode scope,
                     bool tries_names) {
    bool is_absolute = path_is_absolute(path);
    struct jnode from = is_absolute ? survey->root : scope;
    struct data_place place = find(survey, from, path, is_0_8(use));
    if (jnode_exists(place.node) || !place.step.data) {
        return;
    }
    bool is_in_item = jnode_exists(scope) && !is_same(scope, survey->root);
    if (is_same(place.parent, survey->root) && !tree_is_object(survey->tree, survey->root) &&
        path_index(place.step) == SIZE_MAX && !is_in_item) {
        use->remedy = SEND_AN_OBJECT;
        return;
    }
    /* A path may name the list on the way, with or without a star for its items. */
    const char *own =
        tree_is_array(survey->tree, place.parent) && path_index(place.step) == SIZE_MAX
            ? place.step.data
            : path.data + is_absolute;
    own += own == place.step.data && slice_starts_with(after_step(path, place.step), SLICE("/")) &&
                   slice_is(place.step, "*")
               ? 2
               : 0;
    struct slice relative = slice_between(own, path.data + path.size);
    if (is_in_item && is_absolute && would_serve(survey, use, scope, relative)) {
        propose(use, MAKE_RELATIVE, path, slice_between(path.data, own));
    } else if (is_in_item && !is_absolute && !is_0_8(use) &&
               would_serve(survey, use, survey->root, path)) {
        propose(use, MAKE_ABSOLUTE, path, slice_up_to(path, 0));
    } else if (serves(survey, use, find(survey, from, path, true).node)) {
        use->remedy = USE_SLASHES;
    } else if (tries_names) {
        look_for_near_name(survey, use, path, place);
    }
}

struct pointer path_corrected(const struct survey *survey, const struct use *use,
                              struct slice path) {
    struct pointer out = {0};
    if (use->remedy == USE_SLASHES) {
        struct path_walk walk;
        path_begin(&walk, path, true);
        while (path_next(&walk)) {
            pointer_append(&out, out.size || path_is_absolute(path) ? SLICE("/") : SLICE(""));
            pointer_append(&out, walk.written);
        }
        return out;
    }
    pointer_append(&out, slice_up_to(path, use->step_at));
    if (use->remedy == USE_NEAR_NAME) {
        struct slice key = tree_text(survey->tree, use->near_key);
        pointer_append(&out, (struct slice){key.data + 1, key.size - 2});
    } else if (use->remedy == MAKE_ABSOLUTE) {
        pointer_append(&out, SLICE("/"));
    }
    pointer_append(&out, slice_after(path, use->step_at + use->step_size));
    return out;
}
