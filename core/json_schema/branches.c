#include "core/json_schema/branches.h"

#include "core/base/nearness.h"
#include "core/json_schema/assertions.h"

enum { MOST_NESTED_CHOICES = 4, MEMBER_WORK = 8, COMPARISON_WORK = 32 };

/* What a member says for a branch. A constant is how a branch names itself, so it weighs most. */
enum { NEAR_NAME = 1, SAME_NAME = 2, SAME_CONSTANT = 16, OTHER_CONSTANT = -16, EXCLUDED = -100000 };

void nearest_among(struct checker *checker, struct nearest *nearest, const struct element *names,
                   struct slice name) {
    if (!checker_spend(checker, COMPARISON_WORK * names->count)) {
        return;
    }
    FOR_EACH_CHILD(candidate, names) {
        struct slice text =
            JVALUE_PREFIX(names->value.kind == J_OBJECT ? candidate->key : candidate->value);
        if (!checker_spend(checker, name_distance_work(name, text, nearest->distance))) {
            return;
        }
        size_t distance =
            text.data ? name_distance(name, text, nearest->distance) : nearest->distance;
        if (distance < nearest->distance) {
            *nearest = (struct nearest){candidate, distance};
        }
    }
}

struct name_search {
    struct slice name;
    struct nearest nearest;
};

static bool compare_properties(struct checker *checker, struct element *part, void *context) {
    struct name_search *search = context;
    struct element *properties = schema_get(part, K_PROPERTIES);
    if (properties && element_open(checker, properties)) {
        nearest_among(checker, &search->nearest, properties, search->name);
    }
    return false;
}

const struct element *schema_nearest_property(struct checker *checker, struct element *schema,
                                              struct jvalue name) {
    struct slice text = JVALUE_PREFIX(name);
    struct name_search search = {text, {NULL, near_limit(text)}};
    schema_any_part(checker, schema, compare_properties, &search);
    return search.nearest.found;
}

struct weighing {
    struct element *value;
    size_t depth;
    int64_t weight;
};

static int64_t weigh(struct checker *checker, struct element *schema, struct element *value,
                     size_t depth);

static int weigh_member(struct checker *checker, struct element *part, struct element *member) {
    struct element *property = element_find(schema_get(part, K_PROPERTIES), member->hash);
    if (!property) {
        return schema_nearest_property(checker, part, member->key) ? NEAR_NAME : 0;
    }
    if (!schema_read(checker, property) || member->value.kind >= J_ARRAY) {
        return SAME_NAME;
    }
    const struct element *options = schema_get(property, K_ENUM);
    enum keyword keyword = options ? K_ENUM : K_CONST;
    if (!schema_get(property, keyword)) {
        return SAME_NAME;
    }
    if (assertion_holds(checker, property, keyword, member) == FITS) {
        return SAME_CONSTANT;
    }
    bool is_slip = !options && member->value.kind == J_STRING &&
                   name_is_slip(JVALUE_PREFIX(member->value),
                                JVALUE_PREFIX(schema_get(property, K_CONST)->value));
    return is_slip ? SAME_CONSTANT / 2 : options && options->count > 1 ? NEAR_NAME : OTHER_CONSTANT;
}

static int64_t weigh_best(struct checker *checker, struct element *branches,
                          const struct weighing *weighing) {
    if (!branches || weighing->depth == MOST_NESTED_CHOICES || !element_open(checker, branches)) {
        return 0;
    }
    int64_t best = EXCLUDED;
    for (size_t i = 0; i < branches->count && checker->work_left >= 0; i++) {
        int64_t weight =
            weigh(checker, &branches->children[i], weighing->value, weighing->depth + 1);
        best = weight > best ? weight : best;
    }
    return best;
}

/* Returns whether the part excludes the value's kind. */
static bool weigh_part(struct checker *checker, struct element *part, void *context) {
    struct weighing *weighing = context;
    struct element *value = weighing->value;
    const struct element *constant = schema_get(part, K_CONST);
    int64_t any = weigh_best(checker, schema_get(part, K_ANY_OF), weighing);
    int64_t one = weigh_best(checker, schema_get(part, K_ONE_OF), weighing);
    unsigned kinds = part->keywords->kinds;
    /* A fraction where a whole number belongs was still meant for that branch. */
    kinds |= kinds & KIND_INTEGER ? 1U << J_NUMBER : 0;
    if (!kind_is_allowed(value->value, kinds) || any == EXCLUDED || one == EXCLUDED ||
        (constant && constant->value.kind != value->value.kind)) {
        return true;
    }
    weighing->weight += any + one;
    struct element *properties = schema_get(part, K_PROPERTIES);
    if (properties && value->value.kind == J_OBJECT && element_open(checker, properties) &&
        checker_spend(checker, MEMBER_WORK * value->count)) {
        FOR_EACH_CHILD(member, value) {
            weighing->weight += weigh_member(checker, part, member);
        }
    }
    return false;
}

static int64_t weigh(struct checker *checker, struct element *schema, struct element *value,
                     size_t depth) {
    struct weighing weighing = {value, depth, 0};
    return schema_any_part(checker, schema, weigh_part, &weighing) ? EXCLUDED
           : weighing.weight > EXCLUDED                            ? weighing.weight
                                                                   : EXCLUDED + 1;
}

bool schema_admits_kind(struct checker *checker, struct element *schema, struct jvalue value) {
    struct element closed = element_of(value);
    return weigh(checker, schema, &closed, 0) != EXCLUDED;
}

struct element *branch_meant(struct checker *checker, struct element *branches,
                             struct element *value) {
    struct element *best = NULL;
    int64_t best_weight = EXCLUDED;
    size_t admitting = 0;
    FOR_EACH_CHILD(branch, branches) {
        int64_t weight = weigh(checker, branch, value, 0);
        admitting += weight != EXCLUDED;
        if (weight > best_weight) {
            best = branch;
            best_weight = weight;
        }
    }
    return admitting == 1 || best_weight > 0 ? best : NULL;
}
