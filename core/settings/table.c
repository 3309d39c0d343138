#include "core/settings/table.h"

#include "core/base/slice.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>

const char setting_fault_unknown_rule[] = "names no rule; `agui-proxy rules` lists them";

const char *setting_find_rule_fault(const char *id) {
    if (agui_rule_find(id)) {
        return NULL;
    }
    const char *number = slice_starts_with(slice_of(id), SLICE("AGUI")) ? id + strlen("AGUI") : "";
    size_t digits = strspn(number, "0123456789");
    bool has_form = (digits == 3 || digits == 4) && !number[digits];
    return has_form ? setting_fault_unknown_rule : "is no rule ID; `agui-proxy rules` lists them";
}

static const char *find_severity_fault(const char *text) {
    struct slice severity = slice_of(text);
    struct slice id = slice_split(&severity, '=');
    for (agui_severity known = AGUI_SEVERITY_OFF; known <= AGUI_SEVERITY_ERROR; known++) {
        if (severity.data && strcmp(severity.data, agui_severity_name(known)) == 0) {
            char id_text[32];
            snprintf(id_text, sizeof id_text, "%.*s", (int)id.size, id.data);
            return setting_find_rule_fault(id_text);
        }
    }
    return "is not ID=error, ID=warning, ID=info or ID=off";
}

static const char *find_feature_fault(const char *name) {
    for (size_t feature = 0; feature < agui_feature_count(); feature++) {
        if (strcmp(name, agui_feature_name(feature)) == 0) {
            return NULL;
        }
    }
    return "is not an AG-UI feature, such as shared-state or human-in-the-loop";
}

#define AT(member) offsetof(struct core_settings, member)

/* clang-format off */
static const struct setting rows[] = {
    {"no-color", "General", EVERY_COMMAND, KIND_SWITCH, AT(no_color),
     .help = "Print no colour, even on a terminal. NO_COLOR does the same."},

    {"request", "Input", READING, KIND_TEXT, AT(request_file), "FILE",
     .help = "The RunAgentInput to send to a URL, or the one that a recording answered. A capture "
             "gives its request."},
    {"header", "Input", COMMAND_CHECK, KIND_REPEATS, AT(headers), "\"NAME: VALUE\"",
     .help = "A header to send to a URL. Repeatable."},
    {"timeout", "Input", COMMAND_CHECK, KIND_SECONDS, AT(timeout), "SECONDS",
     .help = "The longest that each request to a URL may take. A stream that is still open then "
             "draws AGUI508. No limit by default."},

    {"json", "Reports", READING, KIND_SWITCH, AT(print_json),
     .help = "Print JSON in place of text.", .flag_only = true},
    {"sarif", "Reports", COMMAND_CHECK, KIND_SWITCH, AT(print_sarif),
     .help = "Print the report as SARIF 2.1.0.", .flag_only = true},
    {"junit", "Reports", COMMAND_CHECK, KIND_SWITCH, AT(print_junit),
     .help = "Print the report as JUnit XML.", .flag_only = true},
    {"group", "Reports", COMMAND_CHECK, KIND_SWITCH, AT(group),
     .help = "Print one entry for each rule, in place of one for each finding.", .flag_only = true},
    {"json-file", "Reports", GATING, KIND_TEXT, AT(json_file), "PATH",
     .help = "At the end, also write the report to this file as JSON."},
    {"sarif-file", "Reports", GATING, KIND_TEXT, AT(sarif_file), "PATH",
     .help = "The same as SARIF 2.1.0."},
    {"junit-file", "Reports", GATING, KIND_TEXT, AT(junit_file), "PATH",
     .help = "The same as JUnit XML."},
    {"baseline", "Reports", GATING, KIND_TEXT, AT(baseline_file), "FILE",
     .help = "Let the findings in this file pass, as known. Only new ones then fail."},
    {"write-baseline", "Reports", GATING, KIND_TEXT, AT(new_baseline_file), "FILE",
     .help = "At the end, write the findings to this file, for --baseline. They then fail "
             "nothing, unless --baseline is another file."},
    {"fail-on", "Reports", GATING, KIND_CHOICE, AT(fail_on), "error|warning|none",
     .help = "Exit with 1 after a finding of this severity or worse. The default is error, but "
             "none for agui-proxy serve without --max-warnings or --baseline."},
    {"max-warnings", "Reports", GATING, KIND_NUMBER, AT(max_warnings), "N",
     .help = "Exit with 1 after more warnings than this. No limit by default.",
     .default_number = SIZE_MAX, .highest = PTRDIFF_MAX},

    {"profile", "Validation", VALIDATING, KIND_CHOICE, AT(profile), "auto|0.x|1.0",
     .help = "The protocol version that runs are held to; auto follows what each run declares.",
     .default_text = "auto", .scope = SCOPE_VALIDATION, .set_text = agui_config_set_profile},
    {"rule", "Validation", VALIDATING, KIND_LIST, AT(rule_severities), "ID=SEVERITY",
     .help = "Give a rule the severity error, warning, info or off. Repeatable.",
     .find_fault = find_severity_fault, .scope = SCOPE_VALIDATION,
     .set_severity = agui_config_set_severity},
    {"off", "Validation", VALIDATING, KIND_LIST, AT(rules_off), "ID",
     .help = "Switch a rule off. Repeatable.",
     .find_fault = setting_find_rule_fault, .scope = SCOPE_VALIDATION},
    {"features", "Validation", VALIDATING, KIND_LIST, AT(features), "LIST",
     .help = "Features that the agent is meant to use, such as shared-state.",
     .find_fault = find_feature_fault, .scope = SCOPE_VALIDATION,
     .set_text = agui_config_declare_feature},
    {CATALOG_SETTING, "Validation", VALIDATING | COMMAND_REDACT, KIND_LIST, AT(catalog_files), "FILE",
     .help = "An A2UI catalog in JSON, for surfaces whose request does not carry it. Repeatable.",
     .scope = SCOPE_VALIDATION, .names_catalogs = true},
    {"keepalive-window", "Validation", VALIDATING, KIND_SECONDS, AT(keepalive_window), "SECONDS",
     .help = "The longest silence of a stream that draws no finding.",
     .default_text = "30", .scope = SCOPE_VALIDATION,
     .set_seconds = agui_config_set_keepalive_window},
    {"symptoms", "Validation", VALIDATING, KIND_CHOICE, AT(symptoms), "off|info|warning|error",
     .help = "The severity of symptoms: legal traffic that breaks the chat.",
     .default_text = "info", .scope = SCOPE_VALIDATION, .set_text = agui_config_set_symptoms},
    {"stall-window", "Validation", VALIDATING, KIND_SECONDS, AT(stall_window), "SECONDS",
     .help = "How long a run may go without an event before it counts as hanging.",
     .default_text = "30", .scope = SCOPE_VALIDATION,
     .set_seconds = agui_config_set_stall_window},
    {"max-threads", "Validation", PROXYING, KIND_NUMBER, AT(remembered_threads), "N",
     .help = "Conversation threads remembered for the rules that span exchanges; 0 for none.",
     .default_number = 10000, .highest = 10000000},
    {"thread-lifetime", "Validation", PROXYING, KIND_SECONDS, AT(thread_lifetime), "SECONDS",
     .help = "How long a conversation thread is remembered after its last exchange.",
     .default_text = "3600"},
};
/* clang-format on */

static_assert(COUNT_OF(rows) + MAX_LIMITS <= MAX_CORE_SETTINGS, "raise MAX_CORE_SETTINGS");

const struct setting_table CORE_SETTINGS = {
    .groups = (const char *const[]){"General", "Input", "Reports", "Validation",
                                    "Limits of validation", NULL}};

static size_t limit_count(void) {
    size_t count = 0;
    while (count < MAX_LIMITS && agui_limit_at(count)) {
        count++;
    }
    return count;
}

size_t setting_count(const struct setting_table *table) {
    return COUNT_OF(rows) + limit_count() + table->added_count;
}

struct setting setting_at(const struct setting_table *table, size_t row) {
    if (row < COUNT_OF(rows)) {
        return rows[row];
    }
    size_t index = row - COUNT_OF(rows);
    size_t limits = limit_count();
    if (index >= limits) {
        return table->added_rows[index - limits];
    }
    const agui_limit_info *limit = agui_limit_at(index);
    return (struct setting){
        .name = limit->name,
        .group = "Limits of validation",
        .commands = VALIDATING,
        .kind = KIND_NUMBER,
        .offset = AT(limits) + index * sizeof(size_t),
        .placeholder = "N",
        .help = limit->meaning,
        .default_number = limit->default_value,
        .lowest = 1,
        .highest = limit->highest_value,
        .scope = SCOPE_VALIDATION,
        .is_limit = true,
        .limit = (agui_limit)index,
    };
}

struct setting setting_listed_at(const struct setting_table *table, size_t position) {
    size_t count = setting_count(table);
    for (const char *const *group = table->groups; *group; group++) {
        for (size_t row = 0; row < count; row++) {
            struct setting setting = setting_at(table, row);
            if (strcmp(setting.group, *group) == 0 && position-- == 0) {
                return setting;
            }
        }
    }
    return (struct setting){0};
}

size_t setting_find(const struct setting_table *table, const char *name, size_t name_size) {
    size_t count = setting_count(table);
    size_t row = 0;
    while (row < count && !slice_is((struct slice){name, name_size}, setting_at(table, row).name)) {
        row++;
    }
    return row;
}

size_t setting_find_flag(const struct setting_table *table, const char *flag, size_t flag_size,
                         enum command command) {
    size_t count = setting_count(table);
    for (size_t row = 0; row < count; row++) {
        struct setting setting = setting_at(table, row);
        if ((setting.commands & command) &&
            slice_is((struct slice){flag, flag_size}, setting_flag(&setting))) {
            return row;
        }
    }
    return count;
}

enum setting_source settings_source(const struct core_settings *settings, const char *name) {
    size_t row = setting_find(settings->table, name, strlen(name));
    return row < setting_count(settings->table) ? settings->sources[row] : SOURCE_DEFAULT;
}

struct setting_text setting_variable(const struct setting *setting) {
    struct setting_text variable;
    snprintf(variable.text, sizeof variable.text, "AGUI_PROXY_%s", setting->name);
    for (char *c = variable.text; *c; c++) {
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    }
    return variable;
}
