/* The keywords that hold other schemas. They all recurse into apply(). */
#include "core/json_schema/apply.h"

#include "core/json_schema/assertions.h"
#include "core/json_schema/branches.h"
#include "core/json_schema/pattern.h"

/* The depth counts schemas inside schemas, so it also ends a loop of references. */
enum { MOST_DEPTH = 160, SCHEMA_WORK = 16, MEMBER_WORK = 8 };

struct check {
    struct checker *checker;
    struct check_options options;
    bool is_probing; /* only the verdict is wanted */
    bool is_in_choice;
    size_t depth;
    size_t misfit_count;
    size_t loose_fits; /* of formats, which let more through than their standards do */
    struct told_name told[MOST_MISFITS];
};

/* One value, while schemas are applied to it. */
struct visit {
    struct element *value;
    struct element *scope;
    bool is_doubted;       /* a schema around has an unknown keyword, which may excuse anything */
    bool tracks_evaluated; /* a schema around has unevaluatedProperties */
    bool evaluated_is_unsure;
};

/* How much the checker has noted. A branch that does not fit takes its notes back. */
struct notes {
    size_t marks;
    size_t evaluated;
    size_t loose_fits;
};

static enum verdict apply(struct check *check, struct element *schema, struct visit *visit);

static struct notes notes_of(const struct check *check) {
    return (struct notes){check->checker->marks.size, check->checker->evaluated.size,
                          check->loose_fits};
}

static void take_back(struct check *check, struct notes notes) {
    check->checker->marks.size = notes.marks;
    check->checker->evaluated.size = notes.evaluated;
    check->loose_fits = notes.loose_fits;
}

/* For where fitting counts against a value. A stricter reader of formats may say that it does not.
 */
static enum verdict strictly(struct check *check, enum verdict verdict, struct notes before) {
    return verdict == FITS && check->loose_fits > before.loose_fits
               ? checker_doubt(check->checker, DOUBT_UNKNOWN)
               : verdict;
}

static enum verdict worse(enum verdict a, enum verdict b) {
    return a > b ? a : b;
}

static bool goes_on(const struct check *check, enum verdict verdict) {
    return verdict != MISFITS || !check->is_probing;
}

static bool is_out_of_work(const struct check *check) {
    return check->checker->work_left < 0;
}

/* For a part that could not be applied, and may have evaluated any member. */
static enum verdict give_up(struct visit *visit) {
    visit->evaluated_is_unsure = true;
    return UNSURE;
}

static enum verdict refuse(struct check *check, const struct visit *visit,
                           struct schema_misfit misfit) {
    if (visit->is_doubted) {
        return UNSURE;
    }
    if (!check->is_probing && check->misfit_count++ < MOST_MISFITS) {
        misfit.scope = visit->scope;
        misfit.value = visit->value;
        misfit.is_in_choice = check->is_in_choice;
        misfit.earlier = check->told;
        misfit.earlier_count = check->misfit_count - 1;
        check->told[misfit.earlier_count] =
            (struct told_name){visit->value->value.start, misfit.name_hash};
        check->options.on_misfit(check->options.context, &misfit);
    }
    return MISFITS;
}

static enum verdict refuse_by(struct check *check, const struct visit *visit,
                              struct element *schema, enum keyword keyword) {
    return refuse(check, visit, (struct schema_misfit){.keyword = keyword, .schema = schema});
}

static enum verdict refuse_member(struct check *check, const struct visit *visit,
                                  struct element *schema, enum keyword keyword,
                                  const struct element *member) {
    return refuse(check, visit,
                  (struct schema_misfit){.keyword = keyword,
                                         .schema = schema,
                                         .name = member->key,
                                         .name_hash = member->hash,
                                         .member = member});
}

static enum verdict apply_below(struct check *check, struct element *schema, struct jvalue value,
                                const struct visit *parent) {
    struct element element = {.value = value, .depth = parent->value->depth + 1};
    struct visit visit = {.value = &element, .scope = schema};
    size_t evaluated = check->checker->evaluated.size;
    enum verdict verdict = apply(check, schema, &visit);
    check->checker->evaluated.size = evaluated;
    element_close(check->checker, &element);
    return verdict;
}

/* Reports nothing, and keeps the notes only if the value fits. */
static enum verdict probe(struct check *check, struct element *schema, struct visit *visit) {
    struct notes notes = notes_of(check);
    struct visit inner = *visit;
    bool was_probing = check->is_probing;
    check->is_probing = true;
    inner.is_doubted = false;
    enum verdict verdict = apply(check, schema, &inner);
    check->is_probing = was_probing;
    if (verdict != FITS) {
        take_back(check, notes);
    }
    visit->evaluated_is_unsure |=
        verdict == UNSURE || (verdict == FITS && inner.evaluated_is_unsure);
    return verdict;
}

static enum verdict probe_below(struct check *check, struct element *schema, struct jvalue value,
                                const struct visit *parent) {
    struct notes notes = notes_of(check);
    bool was_probing = check->is_probing;
    check->is_probing = true;
    enum verdict verdict = apply_below(check, schema, value, parent);
    check->is_probing = was_probing;
    notes.loose_fits = verdict == FITS ? check->loose_fits : notes.loose_fits;
    take_back(check, notes);
    return verdict;
}

/* ---- Arrays --------------------------------------------------------------------------------- */

static enum verdict apply_items(struct check *check, struct element *schema, struct visit *visit) {
    struct element *prefix = schema_get(schema, K_PREFIX_ITEMS);
    struct element *rest = schema_get(schema, K_ITEMS);
    if ((prefix && !element_open(check->checker, prefix)) ||
        !checker_spend(check->checker, visit->value->value.size)) {
        return UNSURE;
    }
    enum verdict verdict = FITS;
    for (struct jwalk walk = jwalk_items(visit->value->value);
         goes_on(check, verdict) && jwalk_next(&walk);) {
        struct element *item =
            prefix && walk.index < prefix->count ? &prefix->children[walk.index] : rest;
        if (!item || is_out_of_work(check)) {
            return item ? worse(verdict, UNSURE) : verdict;
        }
        verdict = worse(verdict, apply_below(check, item, walk.value, visit));
    }
    return verdict;
}

static enum verdict apply_contains(struct check *check, struct element *schema,
                                   struct visit *visit) {
    const struct element *least = schema_get(schema, K_MIN_CONTAINS);
    const struct element *most = schema_get(schema, K_MAX_CONTAINS);
    size_t bounds_size = (least ? least->value.size : 0) + (most ? most->value.size : 0);
    if (!checker_spend(check->checker, visit->value->value.size + bounds_size)) {
        return UNSURE;
    }
    struct notes notes = notes_of(check);
    double fitting = 0;
    for (struct jwalk walk = jwalk_items(visit->value->value); jwalk_next(&walk);) {
        enum verdict verdict =
            probe_below(check, schema_get(schema, K_CONTAINS), walk.value, visit);
        if (verdict == UNSURE) {
            return UNSURE;
        }
        fitting += verdict == FITS;
    }
    double fewest = least ? jvalue_number(least->value) : 1;
    double most_allowed = most ? jvalue_number(most->value) : fitting;
    if (!is_readable(fewest) || !is_readable(most_allowed)) {
        return checker_doubt(check->checker, DOUBT_LIMIT);
    }
    if (fitting < fewest) {
        return refuse_by(check, visit, schema, K_CONTAINS);
    }
    if (fitting <= most_allowed) {
        return FITS;
    }
    return strictly(check, FITS, notes) == FITS ? refuse_by(check, visit, schema, K_MAX_CONTAINS)
                                                : UNSURE;
}

/* ---- Objects, which are open from here on --------------------------------------------------- */

static enum verdict require(struct check *check, struct element *schema, struct element *names,
                            struct visit *visit) {
    if (!element_open_as_set(check->checker, names) ||
        !checker_spend(check->checker, MEMBER_WORK * names->count)) {
        return UNSURE;
    }
    enum verdict verdict = FITS;
    for (size_t i = 0; i < names->count && goes_on(check, verdict); i++) {
        if (!element_find(visit->value, names->children[i].hash)) {
            verdict = refuse(check, visit,
                             (struct schema_misfit){.keyword = K_REQUIRED,
                                                    .schema = schema,
                                                    .name = names->children[i].value,
                                                    .name_hash = names->children[i].hash});
        }
    }
    return verdict;
}

static enum verdict apply_dependents(struct check *check, struct element *schema,
                                     enum keyword keyword, struct visit *visit) {
    struct element *dependents = schema_get(schema, keyword);
    if (!element_open(check->checker, dependents) ||
        !checker_spend(check->checker, MEMBER_WORK * dependents->count)) {
        return give_up(visit);
    }
    enum verdict verdict = FITS;
    FOR_EACH_CHILD(dependent, dependents) {
        if (goes_on(check, verdict) && element_find(visit->value, dependent->hash)) {
            verdict = worse(verdict, keyword == K_DEPENDENT_SCHEMAS
                                         ? apply(check, dependent, visit)
                                         : require(check, schema, dependent, visit));
        }
    }
    return verdict;
}

static enum verdict apply_to_member(struct check *check, struct element *holder,
                                    enum keyword keyword, struct element *schema,
                                    struct element *member, struct visit *visit) {
    uint32_t position = (uint32_t)(member - visit->value->children);
    if (visit->tracks_evaluated &&
        !checker_append(check->checker, &check->checker->evaluated, BYTES_OF(position))) {
        give_up(visit);
    }
    return jvalue_is_false(schema->value) ? refuse_member(check, visit, holder, keyword, member)
                                          : apply_below(check, schema, member->value, visit);
}

/* `*is_named` is set if some pattern matches the member's name, or may. */
static enum verdict apply_patterns(struct check *check, struct element *schema,
                                   struct element *member, struct visit *visit, bool *is_named) {
    struct element *patterns = schema_get(schema, K_PATTERN_PROPERTIES);
    if (!checker_spend(check->checker, MEMBER_WORK * patterns->count)) {
        *is_named = true;
        return give_up(visit);
    }
    enum verdict verdict = FITS;
    FOR_EACH_CHILD(pattern, patterns) {
        enum verdict match = pattern_match(check->checker, pattern->key, member->key);
        *is_named |= match != MISFITS;
        if (match == UNSURE) {
            return worse(verdict, give_up(visit));
        }
        if (match == FITS) {
            verdict = worse(verdict, apply_to_member(check, schema, K_PATTERN_PROPERTIES, pattern,
                                                     member, visit));
        }
    }
    return verdict;
}

static enum verdict apply_properties(struct check *check, struct element *schema,
                                     struct element *member, struct visit *visit) {
    const struct element *properties = schema_get(schema, K_PROPERTIES);
    struct element *property = properties ? element_find(properties, member->hash) : NULL;
    struct element *others = schema_get(schema, K_ADDITIONAL_PROPERTIES);
    struct element *names = schema_get(schema, K_PROPERTY_NAMES);
    bool is_named = property != NULL;
    enum verdict verdict = names ? probe_below(check, names, member->key, visit) : FITS;
    if (verdict == MISFITS) {
        verdict = refuse_member(check, visit, schema, K_PROPERTY_NAMES, member);
    }
    if (property) {
        verdict =
            worse(verdict, apply_to_member(check, schema, K_PROPERTIES, property, member, visit));
    }
    if (schema_get(schema, K_PATTERN_PROPERTIES)) {
        verdict = worse(verdict, apply_patterns(check, schema, member, visit, &is_named));
    }
    if (others && !is_named) {
        verdict = worse(verdict, apply_to_member(check, schema, K_ADDITIONAL_PROPERTIES, others,
                                                 member, visit));
    }
    return verdict;
}

static enum verdict apply_members(struct check *check, struct element *schema,
                                  struct visit *visit) {
    struct element *properties = schema_get(schema, K_PROPERTIES);
    struct element *patterns = schema_get(schema, K_PATTERN_PROPERTIES);
    if ((properties && !element_open(check->checker, properties)) ||
        (patterns && !element_open(check->checker, patterns)) ||
        !checker_spend(check->checker, MEMBER_WORK * visit->value->count)) {
        return give_up(visit);
    }
    enum verdict verdict = FITS;
    /* A probe takes scalars first: one of them tells most branches apart, at no cost in depth. */
    for (int pass = 0; pass <= (int)check->is_probing; pass++) {
        FOR_EACH_CHILD(member, visit->value) {
            bool is_due = !check->is_probing || (member->value.kind >= J_ARRAY) == pass;
            if (is_due && !member->is_exempt && goes_on(check, verdict)) {
                verdict = worse(verdict, apply_properties(check, schema, member, visit));
            }
        }
    }
    return verdict;
}

static void flag_evaluated(const struct checker *checker, size_t since, bool *flags) {
    for (size_t at = since; at < checker->evaluated.size; at += sizeof(uint32_t)) {
        uint32_t position;
        memcpy(&position, checker->evaluated.data + at, sizeof position);
        flags[position] = true;
    }
}

/* With no `rest`, no other member is allowed. */
static enum verdict apply_unevaluated(struct check *check, struct element *schema,
                                      struct element *rest, size_t since, struct visit *visit) {
    struct checker *checker = check->checker;
    size_t count = visit->value->count;
    size_t work = MEMBER_WORK * count + checker->evaluated.size - since;
    bool *is_evaluated = !visit->evaluated_is_unsure && checker_spend(checker, work)
                             ? checker_allocate(checker, count + 1)
                             : NULL;
    if (!is_evaluated) {
        return give_up(visit);
    }
    flag_evaluated(checker, since, is_evaluated);
    enum verdict verdict = FITS;
    FOR_EACH_CHILD(member, visit->value) {
        if (!is_evaluated[member - visit->value->children] && !member->is_exempt &&
            goes_on(check, verdict)) {
            verdict = worse(
                verdict,
                rest ? apply_to_member(check, schema, K_UNEVALUATED_PROPERTIES, rest, member, visit)
                     : refuse_member(check, visit, schema, K_UNEVALUATED_PROPERTIES, member));
        }
    }
    checker_release(checker, is_evaluated, count + 1);
    return verdict;
}

/* ---- Several schemas for one value ---------------------------------------------------------- */

static enum verdict apply_all(struct check *check, struct element *parts, struct visit *visit) {
    if (!element_open(check->checker, parts)) {
        return give_up(visit);
    }
    enum verdict verdict = FITS;
    for (size_t i = 0; i < parts->count && goes_on(check, verdict); i++) {
        if (is_out_of_work(check)) {
            return worse(verdict, give_up(visit));
        }
        verdict = worse(verdict, apply(check, &parts->children[i], visit));
    }
    return verdict;
}

static enum verdict report_meant_branch(struct check *check, struct element *schema,
                                        enum keyword keyword, struct visit *visit) {
    bool is_wanted = !check->is_probing && !visit->is_doubted && check->misfit_count < MOST_MISFITS;
    struct element *meant =
        is_wanted ? branch_meant(check->checker, schema_get(schema, keyword), visit->value) : NULL;
    struct visit inner = *visit;
    /* Which members the other branches would have allowed is no second fault. */
    give_up(visit);
    if (meant) {
        bool was_in_choice = check->is_in_choice;
        inner.scope = meant;
        check->is_in_choice = true;
        enum verdict verdict = apply(check, meant, &inner);
        check->is_in_choice = was_in_choice;
        if (verdict == MISFITS) {
            return MISFITS;
        }
    }
    return refuse_by(check, visit, schema, keyword);
}

static enum verdict apply_choice(struct check *check, struct element *schema, enum keyword keyword,
                                 struct visit *visit) {
    struct element *branches = schema_get(schema, keyword);
    if (!element_open(check->checker, branches)) {
        return give_up(visit);
    }
    size_t marks = check->checker->marks.size;
    size_t counts[MISFITS + 1] = {0};
    size_t loose_count = 0;
    FOR_EACH_CHILD(branch, branches) {
        if (is_out_of_work(check)) {
            check->checker->marks.size = marks;
            return give_up(visit);
        }
        size_t loose_fits = check->loose_fits;
        counts[probe(check, branch, visit)]++;
        loose_count += check->loose_fits > loose_fits;
        bool others_matter = visit->tracks_evaluated || check->checker->marks.size > marks;
        if (keyword == K_ANY_OF && counts[FITS] && !others_matter) {
            return FITS;
        }
    }
    /* What several branches allow is not known to be what one of them marks it as. */
    if (counts[FITS] + counts[UNSURE] > 1) {
        check->checker->marks.size = marks;
    }
    if (keyword == K_ONE_OF && counts[FITS] > 1) {
        if (counts[FITS] - loose_count < 2) {
            checker_doubt(check->checker, DOUBT_UNKNOWN);
            return give_up(visit);
        }
        return refuse(
            check, visit,
            (struct schema_misfit){.keyword = keyword, .schema = schema, .fits_several = true});
    }
    if (counts[UNSURE]) {
        return keyword == K_ANY_OF && counts[FITS] ? FITS : UNSURE;
    }
    return counts[FITS] ? FITS : report_meant_branch(check, schema, keyword, visit);
}

static enum verdict apply_not(struct check *check, struct element *schema, struct visit *visit) {
    struct notes notes = notes_of(check);
    struct visit inner = *visit;
    enum verdict verdict = strictly(check, probe(check, schema_get(schema, K_NOT), &inner), notes);
    take_back(check, notes);
    return verdict == FITS ? refuse_by(check, visit, schema, K_NOT)
                           : (verdict == MISFITS ? FITS : UNSURE);
}

static enum verdict apply_if(struct check *check, struct element *schema, struct visit *visit) {
    struct notes notes = notes_of(check);
    enum verdict condition = strictly(check, probe(check, schema_get(schema, K_IF), visit), notes);
    if (condition == UNSURE) {
        take_back(check, notes);
        return give_up(visit);
    }
    struct element *consequence = schema_get(schema, condition == FITS ? K_THEN : K_ELSE);
    return consequence ? apply(check, consequence, visit) : FITS;
}

static enum verdict apply_reference(struct check *check, struct element *schema,
                                    struct visit *visit) {
    struct element *target = schema_target(check->checker, schema);
    if (!target) {
        checker_doubt(check->checker, DOUBT_UNKNOWN);
        return give_up(visit);
    }
    return apply(check, target, visit);
}

/* ---- One schema ----------------------------------------------------------------------------- */

#define BIT(keyword) ((uint64_t)1 << (keyword))
#define ITEM_KEYWORDS (BIT(K_PREFIX_ITEMS) | BIT(K_ITEMS))
#define MEMBER_KEYWORDS                                                                            \
    (BIT(K_PROPERTIES) | BIT(K_PATTERN_PROPERTIES) | BIT(K_ADDITIONAL_PROPERTIES) |                \
     BIT(K_PROPERTY_NAMES))

static enum verdict apply_keyword(struct check *check, struct element *schema, enum keyword keyword,
                                  size_t evaluated_since, struct visit *visit) {
    if (BIT(keyword) & (ITEM_KEYWORDS | MEMBER_KEYWORDS)) {
        return (BIT(keyword) & ITEM_KEYWORDS ? apply_items : apply_members)(check, schema, visit);
    }
    if (keyword > K_TYPE && keyword <= K_MAX_PROPERTIES) {
        enum verdict verdict = assertion_holds(check->checker, schema, keyword, visit->value);
        if (keyword == K_FORMAT && verdict == FITS) {
            check->loose_fits +=
                format_named(JVALUE_PREFIX(schema_get(schema, keyword)->value))->is_loose;
        }
        return verdict == MISFITS ? refuse_by(check, visit, schema, keyword) : verdict;
    }
    switch (keyword) {
    case K_REQUIRED:
        return require(check, schema, schema_get(schema, keyword), visit);
    case K_DEPENDENT_REQUIRED:
    case K_DEPENDENT_SCHEMAS:
        return apply_dependents(check, schema, keyword, visit);
    case K_CONTAINS:
        return apply_contains(check, schema, visit);
    case K_REF:
        return apply_reference(check, schema, visit);
    case K_ALL_OF:
        return apply_all(check, schema_get(schema, keyword), visit);
    case K_ANY_OF:
    case K_ONE_OF:
        return apply_choice(check, schema, keyword, visit);
    case K_NOT:
        return apply_not(check, schema, visit);
    case K_IF:
        return apply_if(check, schema, visit);
    case K_UNEVALUATED_PROPERTIES:
        return apply_unevaluated(check, schema, schema_get(schema, keyword), evaluated_since,
                                 visit);
    default:
        return FITS;
    }
}

static enum verdict apply_keywords(struct check *check, struct element *schema,
                                   struct visit *visit) {
    struct jvalue value = visit->value->value;
    size_t evaluated_since = check->checker->evaluated.size;
    enum verdict verdict = type_holds(check->checker, value, schema->keywords->kinds);
    if (verdict == MISFITS) {
        give_up(visit);
        return refuse_by(check, visit, schema, K_TYPE);
    }
    for (uint64_t left = schema->keywords->present & ~BIT(K_TYPE); left;) {
        enum keyword keyword = (enum keyword)__builtin_ctzll(left);
        left &= ~(BIT(keyword) & ITEM_KEYWORDS     ? ITEM_KEYWORDS
                  : BIT(keyword) & MEMBER_KEYWORDS ? MEMBER_KEYWORDS
                                                   : BIT(keyword));
        enum jkind applies_to = keyword_table[keyword].applies_to;
        if (applies_to != J_ABSENT && applies_to != value.kind) {
            continue;
        }
        if (value.kind == J_OBJECT && !element_open(check->checker, visit->value)) {
            return worse(verdict, give_up(visit));
        }
        verdict = worse(verdict, apply_keyword(check, schema, keyword, evaluated_since, visit));
        if (verdict == MISFITS && (check->is_probing || value.kind < J_ARRAY)) {
            break;
        }
    }
    return verdict;
}

static enum verdict apply(struct check *check, struct element *schema, struct visit *visit) {
    struct checker *checker = check->checker;
    struct jvalue value = visit->value->value;
    if (check->depth == MOST_DEPTH) {
        checker_doubt(checker, DOUBT_LIMIT);
        return give_up(visit);
    }
    if (!checker_spend(checker, SCHEMA_WORK + (value.kind == J_NUMBER ? value.size : 0)) ||
        !schema_read(checker, schema)) {
        return give_up(visit);
    }
    const struct keywords *keywords = schema->keywords;
    if (keywords->mark) {
        struct mark mark = {value, keywords->mark};
        checker_append(checker, &checker->marks, BYTES_OF(mark));
    }
    struct visit outer = *visit;
    enum verdict verdict = FITS;
    visit->tracks_evaluated |= schema_get(schema, K_UNEVALUATED_PROPERTIES) != NULL;
    visit->evaluated_is_unsure = visit->is_doubted;
    if (keywords->has_unknown) {
        checker_doubt(checker, DOUBT_UNKNOWN);
        visit->is_doubted = true;
        verdict = give_up(visit);
    }
    check->depth++;
    verdict = worse(verdict, apply_keywords(check, schema, visit));
    check->depth--;
    visit->is_doubted = outer.is_doubted;
    visit->tracks_evaluated = outer.tracks_evaluated;
    visit->evaluated_is_unsure |= outer.evaluated_is_unsure;
    return verdict;
}

enum verdict schema_apply(struct checker *checker, struct element *schema, struct element *value,
                          struct check_options options) {
    struct check check = {.checker = checker, .options = options, .is_probing = !options.on_misfit};
    struct visit visit = {.value = value, .scope = schema, .tracks_evaluated = options.is_closed};
    checker->evaluated.size = 0;
    enum verdict verdict = apply(&check, schema, &visit);
    if (options.is_closed && value->value.kind == J_OBJECT && goes_on(&check, verdict)) {
        verdict = worse(verdict, element_open(checker, value)
                                     ? apply_unevaluated(&check, schema, NULL, 0, &visit)
                                     : UNSURE);
    }
    return verdict;
}
