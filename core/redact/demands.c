#include "core/redact/demands.h"

#include "core/a2ui/official.h"
#include "core/base/queue.h"
#include "core/json_schema/assertions.h"
#include "core/redact/catalog_parts.h"

#include <stdlib.h>

enum { MOST_SCHEMA_BYTES = 64 << 20, SCHEMA_WORK = 16 };
/* Options are far more common than patterns, and must not go for lack of what those have spent. */
enum { WORK_KEPT_FOR_OPTIONS = 32 << 20 };
/* Unlike checker_earn(), this lets savings grow: no stream waits for a redaction. */
enum { FREE_WORK = 256 << 20, WORK_PER_BYTE = 512 };
/* Lengths are kept anyway. */
static const enum keyword asserted[] = {
    K_CONST,       K_ENUM,    K_MINIMUM, K_MAXIMUM, K_EXCLUSIVE_MINIMUM, K_EXCLUSIVE_MAXIMUM,
    K_MULTIPLE_OF, K_PATTERN, K_FORMAT};

struct demand {
    SLIST_ENTRY(demand) link;
    struct element schema;   /* absent if it only refers */
    struct property *target; /* what the last step of its $ref names, or NULL */
};

/* Or a definition, or a function. */
struct property {
    struct entry entry;
    SLIST_HEAD(, demand) demands;
    struct property *next_selected;
    uint64_t selected_in;
    bool is_function;
    bool has_schema;
};

struct catalog_copy {
    SLIST_ENTRY(catalog_copy) link;
    char text[];
};

struct demands {
    struct checker checker;
    struct table properties;
    struct table references; /* a property has each target once */
    SLIST_HEAD(, catalog_copy) copies;
    struct property *selected; /* the first */
    uint64_t selection;
    bool selects_call;
    bool lacked_memory;
};

/* The property of no name stands for those of any. */
static struct entry probe_for(const struct demands *demands, struct slice name) {
    return table_probe(demands->checker.hash_key, 0, name.data ? name : SLICE(""));
}

static struct property *property_get(struct demands *demands, struct slice name) {
    struct entry probe = probe_for(demands, name);
    struct property *property = table_find(&demands->properties, &probe);
    property = property ? property : table_add(&demands->properties, &probe, sizeof *property);
    demands->lacked_memory |= !property;
    return property;
}

static struct property *new_target(struct demands *demands, const struct property *from,
                                   struct jvalue reference) {
    struct slice text = checker_text(&demands->checker, reference);
    const char *slash = slice_find_last(text, '/');
    struct property *target =
        slash ? property_get(demands, slice_between(slash + 1, text.data + text.size)) : NULL;
    if (!target) {
        return NULL;
    }
    struct entry probe =
        table_probe(demands->checker.hash_key, from->entry.hash, BYTES_OF(target->entry.hash));
    if (table_find(&demands->references, &probe)) {
        return NULL;
    }
    demands->lacked_memory |= !table_add(&demands->references, &probe, sizeof probe);
    return target;
}

static bool asserts(struct jvalue schema) {
    for (struct jwalk member = jwalk_members(schema); jwalk_next(&member);) {
        for (size_t i = 0; i < COUNT_OF(asserted); i++) {
            if (jvalue_is(member.key, keyword_table[asserted[i]].name)) {
                return true;
            }
        }
    }
    return false;
}

static void add_schema(void *context, struct jvalue name, struct jvalue schema) {
    struct demands *demands = context;
    struct jvalue reference = jvalue_if(jvalue_get(schema, "$ref"), J_STRING);
    bool has_assertion = asserts(schema);
    struct property *property = has_assertion || jvalue_exists(reference)
                                    ? property_get(demands, JVALUE_PREFIX(name))
                                    : NULL;
    struct property *target =
        property && jvalue_exists(reference) ? new_target(demands, property, reference) : NULL;
    if (!property || !(has_assertion || target)) {
        return;
    }
    struct demand *demand = calloc(1, sizeof *demand);
    demands->lacked_memory |= !demand;
    if (demand) {
        demand->schema = element_of(has_assertion ? schema : NO_JVALUE);
        demand->target = target;
        property->has_schema |= has_assertion;
        SLIST_INSERT_HEAD(&property->demands, demand, link);
    }
}

static void add_function(void *context, struct jvalue name) {
    struct property *property = property_get(context, JVALUE_PREFIX(name));
    if (property) {
        property->is_function = true;
    }
}

static struct catalog_visitor collector_of(struct demands *demands) {
    return (struct catalog_visitor){add_schema, add_function, .context = demands};
}

struct demands *demands_new(const agui_config *config) {
    static const struct schema_host no_host = {0};
    struct demands *demands = calloc(1, sizeof *demands);
    if (!demands) {
        return NULL;
    }
    struct catalog_visitor collector = collector_of(demands);
    demands->checker = checker_make(&no_host, NULL, &config->hash_key, NULL, MOST_SCHEMA_BYTES);
    demands->checker.work_left = FREE_WORK;
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        catalog_parts_visit(official_catalogs[i].json, &collector);
    }
    for (enum dialect i = 0; i < DIALECT_COUNT; i++) {
        catalog_parts_visit(official_dialects[i].common_types, &collector);
        catalog_parts_visit_schemas(official_dialects[i].messages, &collector);
    }
    for (const struct supplied_catalog *each = config->catalogs; each; each = each->next) {
        catalog_parts_visit(each->json, &collector);
    }
    return demands;
}

bool demands_free(struct demands *demands) {
    if (!demands) {
        return true;
    }
    for (size_t i = 0; i < demands->properties.capacity; i++) {
        struct property *property = (struct property *)demands->properties.slots[i];
        for (struct demand *next, *at = property ? SLIST_FIRST(&property->demands) : NULL; at;
             at = next) {
            next = SLIST_NEXT(at, link);
            element_close(&demands->checker, &at->schema);
            free(at);
        }
    }
    bool had_memory = !demands->lacked_memory && !(demands->checker.doubts & DOUBT_NO_MEMORY);
    checker_fini(&demands->checker);
    table_fini(&demands->properties, NULL);
    table_fini(&demands->references, NULL);
    for (struct catalog_copy *next, *at = SLIST_FIRST(&demands->copies); at; at = next) {
        next = SLIST_NEXT(at, link);
        free(at);
    }
    free(demands);
    return had_memory;
}

void demands_add_catalog(struct demands *demands, struct jvalue catalog) {
    struct catalog_copy *copy = malloc(sizeof *copy + catalog.size);
    demands->lacked_memory |= !copy;
    if (copy) {
        struct catalog_visitor collector = collector_of(demands);
        SLIST_INSERT_HEAD(&demands->copies, copy, link);
        catalog.start = memcpy(copy->text, catalog.start, catalog.size);
        demands->checker.work_left += WORK_PER_BYTE * (int64_t)catalog.size;
        catalog_parts_visit(catalog, &collector);
    }
}

/* ---- One property --------------------------------------------------------------------------- */

/* Returns the new end of the selection. */
static struct property **select_once(struct demands *demands, struct property **end,
                                     struct property *property) {
    if (!property || property->selected_in == demands->selection) {
        return end;
    }
    property->selected_in = demands->selection;
    property->next_selected = NULL;
    *end = property;
    return &property->next_selected;
}

static struct property *property_find(const struct demands *demands, struct slice name) {
    struct entry probe = probe_for(demands, name);
    return table_find(&demands->properties, &probe);
}

bool demands_select(struct demands *demands, struct slice name, size_t value_bytes) {
    struct checker *checker = &demands->checker;
    checker->work_left += WORK_PER_BYTE * (int64_t)value_bytes;
    checker->doubts &= DOUBT_NO_MEMORY;
    demands->selection++;
    demands->selected = NULL;
    demands->selects_call = slice_is(name, "call") || slice_is(name, "@call");
    struct property **end = select_once(demands, &demands->selected, property_find(demands, name));
    end = select_once(demands, end, property_find(demands, NO_SLICE));
    bool has_any = demands->selects_call;
    for (struct property *property = demands->selected; property;
         property = property->next_selected) {
        has_any |= property->has_schema;
        for (struct demand *demand = SLIST_FIRST(&property->demands);
             demand && checker_spend(checker, SCHEMA_WORK); demand = SLIST_NEXT(demand, link)) {
            end = select_once(demands, end, demand->target);
        }
    }
    return has_any;
}

struct judgement {
    struct element value;
    bool asks_only_options;
    bool is_listed;
    fingerprint verdicts;
};

static void judge_by(struct checker *checker, struct element *schema, struct judgement *judgement) {
    for (size_t i = 0; i < COUNT_OF(asserted); i++) {
        enum keyword keyword = asserted[i];
        enum jkind kind = keyword_table[keyword].applies_to;
        bool lists = keyword == K_CONST || keyword == K_ENUM;
        if (schema_get(schema, keyword) && (lists || !judgement->asks_only_options) &&
            (kind == J_ABSENT || kind == judgement->value.value.kind)) {
            enum verdict verdict = assertion_holds(checker, schema, keyword, &judgement->value);
            judgement->is_listed |= lists && verdict == FITS;
            judgement->verdicts =
                hash_bytes(checker->hash_key, judgement->verdicts, BYTES_OF(verdict));
        }
    }
}

static struct judgement judge(struct demands *demands, struct jvalue value,
                              bool asks_only_options) {
    struct checker *checker = &demands->checker;
    struct judgement judgement = {element_of(value), asks_only_options, false, 1};
    for (struct property *property = demands->selected; property;
         property = property->next_selected) {
        for (struct demand *demand = SLIST_FIRST(&property->demands);
             demand && checker_spend(checker, SCHEMA_WORK); demand = SLIST_NEXT(demand, link)) {
            if (jvalue_exists(demand->schema.value) && schema_read(checker, &demand->schema)) {
                judge_by(checker, &demand->schema, &judgement);
            }
        }
    }
    return judgement;
}

bool demands_list(struct demands *demands, struct jvalue value) {
    const struct property *function = demands->selects_call && value.kind == J_STRING
                                          ? property_find(demands, JVALUE_PREFIX(value))
                                          : NULL;
    return (function && function->is_function && value.size <= SHOWN_BYTES) ||
           judge(demands, value, true).is_listed;
}

fingerprint demands_verdicts(struct demands *demands, struct jvalue value) {
    if (demands->checker.work_left < WORK_KEPT_FOR_OPTIONS) {
        return 0;
    }
    fingerprint verdicts = judge(demands, value, false).verdicts;
    return demands->checker.doubts & ~(unsigned)DOUBT_UNKNOWN ? 0 : verdicts;
}
