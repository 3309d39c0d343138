/* Build step: prints, as C, the table that rule_examples.h declares. */
#include <err.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *load(const char *path) {
    json_error_t error;
    json_t *contents = json_load_file(path, JSON_ALLOW_NUL, &error);
    if (!contents) {
        errx(EXIT_FAILURE, "%s:%d: %s", path, error.line, error.text);
    }
    return contents;
}

static void write_json(FILE *out, const char *before, const json_t *value, const char *after) {
    if (value) {
        fputs(before, out);
        json_dumpf(value, out, JSON_ENCODE_ANY | JSON_COMPACT);
        fputs(after, out);
    }
}

static bool is_word(const json_t *value, const char *word) {
    return json_is_string(value) && strcmp(json_string_value(value), word) == 0;
}

static void write_step(FILE *out, const json_t *step) {
    const json_t *verb = json_array_get(step, 0);
    const json_t *operand = json_array_get(step, 1);
    if (json_is_object(step)) {
        write_json(out, "", step, "\n");
    } else if (json_is_string(step)) {
        write_json(out, "(raw) ", step, "\n");
    } else if (is_word(verb, "payload")) {
        fprintf(out, "%s\n", json_string_value(operand));
    } else if (is_word(verb, "hex")) {
        fprintf(out, "(hex) %s\n", json_string_value(operand));
    } else if (is_word(verb, "repeat")) {
        write_json(out, "(raw) ", operand, "");
        write_json(out, ", ", json_array_get(step, 2), " times\n");
    } else if (json_is_integer(operand)) {
        fprintf(out, "(%g s pass)\n", json_number_value(operand) / 1000);
    }
}

/* Headers get a line each, as on the wire. */
static void write_head(FILE *out, const char *side, const json_t *head) {
    json_t *rest = json_deep_copy(head);
    json_object_del(rest, "headers");
    if (json_object_size(rest)) {
        fprintf(out, "(%s head) ", side);
        write_json(out, "", rest, "\n");
    }
    json_decref(rest);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(head, "headers"), name, value) {
        size_t count = json_is_array(value) ? json_array_size(value) : 1;
        for (size_t i = 0; i < count; i++) {
            fprintf(out, "(%s header) %s: %s\n", side, name,
                    json_string_value(json_is_array(value) ? json_array_get(value, i) : value));
        }
    }
}

static void write_request(FILE *out, const json_t *scenario) {
    const json_t *whole = json_object_get(scenario, "requestBody");
    write_head(out, "request", json_object_get(scenario, "requestHead"));
    write_json(out, "(request) ", json_is_null(whole) ? NULL : whole, "\n");
    json_t *body = json_pack("{ss ss s[]}", "threadId", "t1", "runId", "r1", "messages");
    if (json_object_update(body, json_object_get(scenario, "request")) == 0) {
        write_json(out, "(request) ", body, "\n");
    }
    json_decref(body);
}

static void write_transcript(FILE *out, const json_t *scenario) {
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(scenario, "earlier"), index, item) {
        write_transcript(out, item);
        fputc('\n', out);
    }
    const json_t *pause = json_object_get(scenario, "afterMs");
    if (pause) {
        fprintf(out, "(%g s pass)\n", json_number_value(pause) / 1000);
    }
    write_json(out, "(declared features) ", json_object_get(scenario, "features"), "\n");
    if (is_word(json_object_get(scenario, "source"), "recording")) {
        fputs("(a recording, with no request)\n", out);
    }
    write_request(out, scenario);
    write_head(out, "response", json_object_get(scenario, "responseHead"));
    json_array_foreach(json_object_get(scenario, "stream"), index, item) {
        write_step(out, item);
    }
    if (is_word(json_object_get(scenario, "ending"), "broken")) {
        fputs("(the agent's connection breaks)\n", out);
    } else if (is_word(json_object_get(scenario, "ending"), "abandoned")) {
        fputs("(the client leaves)\n", out);
    }
}

static void write_findings(FILE *out, const json_t *scenario) {
    const json_t *lines = json_object_get(scenario, "expect");
    size_t index;
    json_t *line;
    json_array_foreach(lines, index, line) {
        char id[64];
        char severity[64];
        char event[16];
        char pointer[256] = "";
        if (sscanf(json_string_value(line), "%63s %63s at %15s %255s", id, severity, event,
                   pointer) < 3) {
            errx(EXIT_FAILURE, "not a finding: %s", json_string_value(line));
        }
        fprintf(out, "%s %s", index ? ";" : "Reported:", id);
        if (strcmp(event, "-1") != 0) {
            fprintf(out, " at event %s", event);
        }
        if (pointer[0] == '/') {
            fprintf(out, " (`%s`)", pointer);
        }
    }
    fputs(json_array_size(lines) ? "." : "", out);
}

static void write_scenario(FILE *out, const json_t *scenario) {
    write_json(out, "", scenario, "");
}

/* JSON's escapes for printable text and line feeds are C's too. */
static void print_literal(void (*write)(FILE *, const json_t *), const json_t *scenario) {
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) {
        err(EXIT_FAILURE, "open_memstream");
    }
    write(memory, scenario);
    fclose(memory);
    json_t *string = json_stringn(text, size);
    write_json(stdout, "            ", string, ",\n");
    json_decref(string);
    free(text);
}

static void print_example(const json_t *fixture, const char *group) {
    const json_t *scenario = json_array_get(json_object_get(fixture, group), 0);
    if (scenario) {
        printf("        .%s = {\n", group);
        write_json(stdout, "            ", json_object_get(scenario, "about"), ",\n");
        print_literal(write_transcript, scenario);
        print_literal(write_scenario, scenario);
        print_literal(write_findings, scenario);
        puts("        },");
    }
}

int main(int argc, char **argv) {
    puts("/* Generated from spec/fixtures. */\n"
         "#include \"rule_examples.h\"\n\n#include \"catalog_table.h\"\n\n"
         "const struct rule_examples rule_examples[RULE_COUNT] = {");
    for (int i = 1; i < argc; i++) {
        json_t *fixture = load(argv[i]);
        const char *name = basename(argv[i]);
        printf("    [RULE_%.*s] = {\n", (int)strcspn(name, "."), name);
        print_example(fixture, "failing");
        print_example(fixture, "corrected");
        puts("    },");
        json_decref(fixture);
    }
    puts("};");
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
