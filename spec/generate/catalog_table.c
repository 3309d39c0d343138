/* Build step: checks catalog.json and turns it into catalog_table.h and catalog_table.c. */
#include <ctype.h>
#include <err.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char banner[] = "/* Generated from spec/catalog.json. */\n";

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text || !*text) {
        errx(EXIT_FAILURE, "\"%s\" needs a text in %s", key, json_dumps(object, 0));
    }
    return text;
}

/* JSON's escapes for printable text are C's too. */
static void write_text(FILE *out, const char *member, const json_t *object, const char *key) {
    text_at(object, key);
    fprintf(out, "        .%s = ", member);
    json_dumpf(json_object_get(object, key), out, JSON_ENCODE_ANY);
    fputs(",\n", out);
}

/* "NEED_" and "run-order" give NEED_RUN_ORDER. The compiler refuses a name that does not exist. */
static void write_constant(FILE *out, const char *before, const char *word) {
    fputs(before, out);
    for (const char *at = word; *at; at++) {
        if (isupper(*at)) {
            errx(EXIT_FAILURE, "\"%s\" must be in lower case", word);
        }
        fputc(*at == '-' ? '_' : toupper(*at), out);
    }
}

static void write_check(FILE *out, const char *rule_id, json_t *check) {
    const char *name = text_at(check, "name");
    const char *old = NULL;
    const char *undeclared = NULL;
    const char *current = NULL;
    int breaks_client = 0;
    json_error_t error;
    if (json_unpack_ex(check, &error, 0, "{s:{s:s,s:s,s:s!},s:b}", "severity", "0.x", &old,
                       "undeclared", &undeclared, "1.0", &current, "breaksClient",
                       &breaks_client) != 0) {
        errx(EXIT_FAILURE, "check %s: %s", name, error.text);
    }
    fprintf(out, "    [CHECK_%s] = {\n        .rule = &catalog_rules[RULE_%s],\n", name, rule_id);
    write_text(out, "name", check, "name");
    write_text(out, "trigger", check, "trigger");
    write_constant(out, "        .severity = {AGUI_SEVERITY_", old);
    write_constant(out, ", AGUI_SEVERITY_", undeclared);
    write_constant(out, ", AGUI_SEVERITY_", current);
    write_constant(out, "},\n        .blames = AGUI_BLAME_", text_at(check, "blames"));
    fprintf(out, ",\n        .breaks_client = %s,\n", breaks_client ? "true" : "false");
    write_text(out, "spec_url", check, "specUrl");
    fputs("    },\n", out);
}

static void write_check_names(FILE *out, const json_t *rule, const char *before,
                              const char *after) {
    size_t index;
    json_t *check;
    json_array_foreach(json_object_get(rule, "checks"), index, check) {
        fprintf(out, "%sCHECK_%s%s", before, text_at(check, "name"), after);
    }
}

static void write_rule(FILE *out, const json_t *rule) {
    static const char *const texts[] = {"id", "title", "category", "requirement", "symptom", "fix"};
    const char *id = text_at(rule, "id");
    const json_t *checks = json_object_get(rule, "checks");
    if (json_array_size(checks) == 0) {
        errx(EXIT_FAILURE, "rule %s has no checks", id);
    }
    fprintf(out, "    [RULE_%s] = {\n        .index = RULE_%s,\n", id, id);
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        write_text(out, texts[i], rule, texts[i]);
    }
    write_text(out, "spec_url", json_array_get(checks, 0), "specUrl");
    if (json_object_get(rule, "specUrl0x")) {
        write_text(out, "spec_url_0x", rule, "specUrl0x");
    }
    if (json_is_true(json_object_get(rule, "isSymptom"))) {
        fputs("        .is_symptom = true,\n", out);
    }
    if (json_is_true(json_object_get(rule, "describesAgent"))) {
        fputs("        .describes_agent = true,\n", out);
    }
    fprintf(out, "        .check_count = %zu,\n", json_array_size(checks));
    fputs("        .checks = (const agui_check *const[]){\n", out);
    write_check_names(out, rule, "            &catalog_checks[", "],\n");
    fputs("        },\n    },\n", out);
}

static void write_input_types(FILE *out, json_t *needs) {
    const char *word;
    json_t *meaning;
    int bit = 0;
    fputs("enum need {\n    NEED_BODY = 1 << 0, /* Every rule has this need. */\n", out);
    json_object_foreach(needs, word, meaning) {
        write_constant(out, "    NEED_", word);
        fprintf(out, " = 1 << %d, /* %s */\n", ++bit, text_at(needs, word));
    }
    fputs("};\n\n"
          "#define EVENT_BIT(type) ((uint64_t)1 << (type))\n"
          "#define ANY_EVENT UINT64_MAX\n\n"
          "struct rule_inputs {\n"
          "    unsigned needs;  /* without one of these, the rule cannot be judged */\n"
          "    unsigned uses;   /* without one of these, it may miss something */\n"
          "    uint64_t events; /* the same, for an unread event of one of these types */\n"
          "    const int *explained_by; /* rules that name a symptom's cause; ends with -1 */\n"
          "};\n\n",
          out);
}

/* NULL past the end of the list, and if the rule has no such list. */
static const char *word_at(const json_t *rule, const char *key, size_t index) {
    const json_t *list = json_object_get(rule, key);
    const json_t *item = json_array_get(list, index);
    if ((list && !json_is_array(list)) || (item && !json_is_string(item))) {
        errx(EXIT_FAILURE, "rule %s: \"%s\" must be a list of words", text_at(rule, "id"), key);
    }
    return json_string_value(item);
}

static bool lists(const json_t *rule, const char *key, const char *wanted) {
    const char *word;
    for (size_t i = 0; (word = word_at(rule, key, i)); i++) {
        if (strcmp(word, wanted) == 0) {
            return true;
        }
    }
    return false;
}

static void write_needs(FILE *out, const json_t *rule, const char *key, const json_t *known) {
    const char *word;
    for (size_t i = 0; (word = word_at(rule, key, i)); i++) {
        if (!json_object_get(known, word)) {
            errx(EXIT_FAILURE, "rule %s: \"%s\" is not among the catalog's needs",
                 text_at(rule, "id"), word);
        }
        write_constant(out, " | NEED_", word);
    }
}

/* Catches the omissions that the rest of a rule's entry gives away. */
static void check_inputs(const json_t *rule) {
    const char *id = text_at(rule, "id");
    if (!json_object_get(rule, "needs")) {
        errx(EXIT_FAILURE, "rule %s must list its \"needs\", even if it has none", id);
    }
    if (lists(rule, "needs", "surfaces") != (strcmp(text_at(rule, "category"), "a2ui") == 0) &&
        !json_is_true(json_object_get(rule, "isSymptom"))) {
        errx(EXIT_FAILURE, "rule %s: A2UI rules, and no others but symptoms, need \"surfaces\"",
             id);
    }
    bool reads_request = lists(rule, "needs", "request") || lists(rule, "uses", "request") ||
                         lists(rule, "needs", "previous-exchange");
    size_t index;
    json_t *check;
    json_array_foreach(json_object_get(rule, "checks"), index, check) {
        if (!reads_request && strcmp(text_at(check, "blames"), "client") == 0) {
            errx(EXIT_FAILURE, "rule %s blames the client, so it needs or uses \"request\"", id);
        }
    }
}

/* A misspelt event type is left for the compiler to refuse. */
static void write_inputs(FILE *out, const json_t *rule, const json_t *known) {
    check_inputs(rule);
    fprintf(out, "    [RULE_%s] = {NEED_BODY", text_at(rule, "id"));
    write_needs(out, rule, "needs", known);
    fputs(", 0", out);
    write_needs(out, rule, "uses", known);
    fputs(", 0", out);
    const char *type;
    for (size_t i = 0; (type = word_at(rule, "events", i)); i++) {
        if (strcmp(type, "*") == 0) {
            fputs(" | ANY_EVENT", out);
        } else {
            fprintf(out, " | EVENT_BIT(EVENT_%s)", type);
        }
    }
    fputs(", (const int[]){", out);
    const char *cause;
    for (size_t i = 0; (cause = word_at(rule, "explainedBy", i)); i++) {
        fprintf(out, "RULE_%s, ", cause);
    }
    fputs("-1}},\n", out);
}

static void write_header(FILE *out, const json_t *catalog) {
    const json_t *rules = json_object_get(catalog, "rules");
    size_t index;
    json_t *rule;
    fputs("#pragma once\n\n#include \"agui/validate.h\"\n#include \"event_schemas.h\"\n\n", out);
    write_input_types(out, json_object_get(catalog, "needs"));
    fputs("enum check {\n", out);
    json_array_foreach(rules, index, rule) {
        write_check_names(out, rule, "    ", ",\n");
    }
    fputs("    CHECK_COUNT\n};\n\nenum rule {\n", out);
    json_array_foreach(rules, index, rule) {
        fprintf(out, "    RULE_%s,\n", text_at(rule, "id"));
    }
    fputs("    RULE_COUNT\n};\n\n"
          "extern const agui_check catalog_checks[CHECK_COUNT];\n"
          "extern const agui_rule catalog_rules[RULE_COUNT];\n"
          "extern const struct rule_inputs catalog_inputs[RULE_COUNT];\n",
          out);
}

static void write_source(FILE *out, const json_t *catalog) {
    const json_t *rules = json_object_get(catalog, "rules");
    size_t index;
    json_t *rule;
    fputs("#include \"catalog_table.h\"\n\nconst agui_check catalog_checks[CHECK_COUNT] = {\n",
          out);
    json_array_foreach(rules, index, rule) {
        size_t position;
        json_t *check;
        json_array_foreach(json_object_get(rule, "checks"), position, check) {
            write_check(out, text_at(rule, "id"), check);
        }
    }
    fputs("};\n\nconst agui_rule catalog_rules[RULE_COUNT] = {\n", out);
    json_array_foreach(rules, index, rule) {
        write_rule(out, rule);
    }
    fputs("};\n\nconst struct rule_inputs catalog_inputs[RULE_COUNT] = {\n", out);
    json_array_foreach(rules, index, rule) {
        write_inputs(out, rule, json_object_get(catalog, "needs"));
    }
    fputs("};\n", out);
}

static void write_file(const char *path, void (*write)(FILE *, const json_t *),
                       const json_t *catalog) {
    FILE *out = fopen(path, "w");
    if (!out) {
        err(EXIT_FAILURE, "%s", path);
    }
    fputs(banner, out);
    write(out, catalog);
    if (fclose(out) != 0) {
        err(EXIT_FAILURE, "%s", path);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        errx(EXIT_FAILURE, "usage: %s CATALOG HEADER SOURCE", argv[0]);
    }
    json_error_t error;
    json_t *catalog = json_load_file(argv[1], JSON_REJECT_DUPLICATES, &error);
    if (!catalog) {
        errx(EXIT_FAILURE, "%s:%d: %s", argv[1], error.line, error.text);
    }
    const json_t *rules = json_object_get(catalog, "rules");
    if (json_array_size(rules) == 0) {
        errx(EXIT_FAILURE, "%s: \"rules\" must list the rules", argv[1]);
    }
    write_file(argv[2], write_header, catalog);
    write_file(argv[3], write_source, catalog);
    json_decref(catalog);
    return EXIT_SUCCESS;
}
