/* The formats for people. */
#include "core/report/contents.h"

#include "core/base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

#define DIM "\033[2m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"
#define YELLOW "\033[33m"
#define RED "\033[31m"
#define RESET "\033[0m"
#define SYMPTOM_SYMBOL "◆"
#define KNOWN_SYMBOL "○"

struct look {
    const char *symbol;
    const char *color;
};

static const struct look looks[SEVERITY_COUNT] = {
    [AGUI_SEVERITY_INFO] = {"ℹ", CYAN},
    [AGUI_SEVERITY_WARNING] = {"⚠", YELLOW},
    [AGUI_SEVERITY_ERROR] = {"✖", RED},
};

static const struct look scenario_looks[] = {
    [AGUI_SCENARIO_PASSED] = {"✔", GREEN},       [AGUI_SCENARIO_FAILED] = {"✖", RED},
    [AGUI_SCENARIO_WARNING] = {"⚠", YELLOW},     [AGUI_SCENARIO_SYMPTOM] = {SYMPTOM_SYMBOL, YELLOW},
    [AGUI_SCENARIO_KNOWN] = {KNOWN_SYMBOL, DIM}, [AGUI_SCENARIO_NOT_EXERCISED] = {"–", DIM},
};

static const char *paint(const struct writer *out, const char *color) {
    return out->color ? color : "";
}

static void put_count(struct writer *out, uint64_t count, const char *noun) {
    putf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void put_rule(struct writer *out, const agui_finding *finding, bool is_known) {
    const agui_rule *rule = finding->rule;
    const char *severity = agui_severity_name(finding->severity);
    put(out, paint(out, is_known ? DIM : looks[loudness_of(rule, finding->severity)].color));
    if (is_known) {
        putf(out, KNOWN_SYMBOL " %s  known %s", rule->id, rule->is_symptom ? "symptom" : severity);
    } else if (!rule->is_symptom) {
        putf(out, "%s %s  %-7s", looks[finding->severity].symbol, rule->id, severity);
    } else if (finding->severity == AGUI_SEVERITY_INFO) {
        putf(out, SYMPTOM_SYMBOL " %s  symptom", rule->id);
    } else {
        putf(out, "%s %s  symptom (%s)", looks[finding->severity].symbol, rule->id, severity);
    }
    putf(out, "%s ", paint(out, RESET));
}

static void put_link(struct writer *out, const agui_finding *finding) {
    putf(out, "\n  %s↳ ", paint(out, DIM));
    put_visible(out, finding->spec_url);
    putf(out, "%s\n", paint(out, RESET));
}

/* A message names ids, so a new finding may read just like a known one. */
static void put_subject(struct writer *out, const struct identity *identity) {
    enum identity_part part = identity->parts[IDENTITY_TOOL] ? IDENTITY_TOOL : IDENTITY_STEP;
    if (identity->parts[part]) {
        putf(out, " [%s: ", identity_keys[part]);
        put_visible(out, identity->parts[part]);
        put(out, "]");
    }
}

void write_finding_text(struct writer *out, const struct diagnostic *diagnostic) {
    const agui_finding *finding = &diagnostic->finding;
    put_rule(out, finding, diagnostic->is_known);
    if (finding->event_index >= 0) {
        putf(out, "event %-4" PRId64 " ", finding->event_index);
    } else {
        put(out, "—          ");
    }
    if (diagnostic->file) {
        put_visible(out, diagnostic->file);
        putf(out, finding->line >= 1 ? ":%" PRId64 ": " : ": ", finding->line);
    }
    put_visible(out, diagnostic->origin);
    put(out, diagnostic->origin ? ": " : "");
    put_visible(out, finding->message);
    if (diagnostic->shows_identity) {
        put_subject(out, &diagnostic->identity);
    }
    put_link(out, finding);
}

static int width_of(const char *name) {
    int width = 0;
    for (struct slice rest = slice_of(name); rest.size; width++) {
        rest = slice_after(rest, utf8_read(rest).size);
    }
    return width;
}

static int wider_of(int a, int b) {
    return a > b ? a : b;
}

static void put_scenarios(struct writer *out, const struct contents *contents) {
    const struct scenario_row *end = contents->scenarios + contents->scenario_count;
    int name_width = 0;
    int result_width = 0;
    for (const struct scenario_row *row = contents->scenarios; row < end; row++) {
        name_width = wider_of(name_width, width_of(row->name));
        result_width = wider_of(result_width, width_of(agui_scenario_result_name(row->result)));
    }
    for (const struct scenario_row *row = contents->scenarios; row < end; row++) {
        const struct look *look = &scenario_looks[row->result];
        putf(out, "%s%s%s ", paint(out, look->color), look->symbol, paint(out, RESET));
        put_visible(out, row->name);
        putf(out, "%*s  %s%-*s%s", name_width - width_of(row->name), "", paint(out, look->color),
             row->detail ? result_width + 2 : 0, agui_scenario_result_name(row->result),
             paint(out, RESET));
        put_visible(out, row->detail);
        put(out, "\n");
    }
    put(out, contents->scenario_count ? "\n" : "");
}

static void put_totals(struct writer *out, const struct contents *contents) {
    const struct notes *unchecked = &contents->unchecked;
    bool is_whole = !unchecked->count && !unchecked->omitted && !contents->internal_errors.count;
    if (is_whole && sum_of_severities(contents->totals) == 0) {
        putf(out, "%s✔%s no findings", paint(out, GREEN), paint(out, RESET));
    } else {
        put_count(out, contents->totals[AGUI_SEVERITY_ERROR], "error");
        put(out, ", ");
        put_count(out, contents->totals[AGUI_SEVERITY_WARNING], "warning");
        putf(out, ", %" PRIu64 " info", contents->totals[AGUI_SEVERITY_INFO]);
    }
    put(out, " across ");
    put_count(out, contents->events, "event");
    if (contents->files) {
        put(out, " in ");
        put_count(out, contents->files, "file");
    }
    uint64_t all = sum_of_severities(contents->totals);
    uint64_t known = sum_of_severities(contents->known);
    if (contents->gone && all) {
        putf(out, ": %" PRIu64 " known, %" PRIu64 " new", known, all - known);
    }
    put(out, "\n");
}

static void put_gone(struct writer *out, const struct contents *contents) {
    const json_t *gone = contents->gone;
    size_t count = json_array_size(gone);
    if (count && is_partial(contents)) {
        putf(out, "%zu %s of the baseline did not occur, but not everything was checked:\n", count,
             count == 1 ? "entry" : "entries");
    } else if (count) {
        putf(out, "%zu %s gone; --write-baseline drops what no longer occurs:\n", count,
             count == 1 ? "entry of the baseline is" : "entries of the baseline are");
    }
    for (size_t i = 0; i < count; i++) {
        put(out, "  – ");
        put_entry(out, json_array_get(gone, i), put_visible);
        put(out, "\n");
    }
}

static void put_symptoms(struct writer *out, const struct contents *contents) {
    if (symptom_count(contents)) {
        putf(out, "%s" SYMPTOM_SYMBOL " ", paint(out, looks[AGUI_SEVERITY_WARNING].color));
        put_count(out, symptom_count(contents), "symptom");
        putf(out, "%s among them: legal traffic that breaks the chat\n", paint(out, RESET));
    }
}

static void put_features(struct writer *out, const struct contents *contents) {
    int counts[USE_COUNT] = {0};
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
        counts[contents->features[feature]]++;
    }
    if (counts[USE_NOT_INFERABLE] == FEATURE_COUNT) {
        return;
    }
    putf(out, "%d of %d AG-UI features exercised", counts[USE_EXERCISED], FEATURE_COUNT);
    const char *separator = ": ";
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
        if (contents->features[feature] == USE_EXERCISED) {
            putf(out, "%s%s", separator, agui_feature_name(feature));
            separator = ", ";
        }
    }
    put(out, "\n");
}

/* Symptoms are many, and tend to be skipped together. */
static bool is_next_symptom_alike(const struct contents *contents, size_t at) {
    const agui_rule *rule = contents->skipped[at].rule;
    const agui_rule *next = contents->skipped[at + 1].rule;
    return rule->is_symptom && next->is_symptom && next->index == rule->index + 1 &&
           strcmp(contents->skipped[at].reason, contents->skipped[at + 1].reason) == 0;
}

static void put_skipped(struct writer *out, const struct contents *contents) {
    if (contents->skipped_count) {
        put_count(out, contents->skipped_count, "rule");
        put(out, " not evaluated:\n");
    }
    for (size_t i = 0; i < contents->skipped_count; i++) {
        putf(out, "  %s– %s", paint(out, DIM), contents->skipped[i].rule->id);
        size_t first = i;
        while (i + 1 < contents->skipped_count && is_next_symptom_alike(contents, i)) {
            i++;
        }
        if (i > first) {
            putf(out, " to %s", contents->skipped[i].rule->id);
        }
        put(out, ": ");
        put_visible(out, contents->skipped[i].reason);
        putf(out, "%s\n", paint(out, RESET));
    }
}

static void put_notes(struct writer *out, const char *heading, const struct notes *notes) {
    if (notes->count || notes->omitted) {
        putf(out, "%s%s:%s\n", paint(out, looks[AGUI_SEVERITY_WARNING].color), heading,
             paint(out, RESET));
    }
    for (size_t i = 0; i < notes->count; i++) {
        put(out, "  – ");
        put_visible(out, notes->texts[i]);
        put(out, "\n");
    }
    if (notes->omitted) {
        putf(out, "  – and %" PRIu64 " more\n", notes->omitted);
    }
}

void write_summary(struct writer *out, const struct contents *contents) {
    put_scenarios(out, contents);
    put_totals(out, contents);
    put_symptoms(out, contents);
    put_gone(out, contents);
    put_features(out, contents);
    put_skipped(out, contents);
    put_notes(out, "Not fully checked", &contents->unchecked);
    put_notes(out, "Internal errors", &contents->internal_errors);
}

static void put_ending(struct writer *out, const struct contents *contents, uint64_t unlisted) {
    if (unlisted) {
        put(out, "… and ");
        put_count(out, unlisted, "more finding");
        put(out, "\n");
    }
    put(out, out->text.size ? "\n" : "");
    write_summary(out, contents);
}

void write_text(struct writer *out, const struct contents *contents) {
    for (const struct diagnostic *at = contents->first; at; at = diagnostic_after(contents, at)) {
        write_finding_text(out, at);
    }
    put_ending(out, contents, unlisted_count(contents));
}

/* By number: AGUI999 comes before AGUI1000. */
static int compare_rule_ids(const char *a, const char *b) {
    int longer_by = (int)strlen(a) - (int)strlen(b);
    return longer_by ? longer_by : strcmp(a, b);
}

static int compare_groups(const void *left, const void *right) {
    const agui_finding *a = &((const struct group *)left)->first->finding;
    const agui_finding *b = &((const struct group *)right)->first->finding;
    return rank_of(a) != rank_of(b) ? rank_of(b) - rank_of(a)
                                    : compare_rule_ids(a->rule->id, b->rule->id);
}

static void put_group(struct writer *out, const struct group *group) {
    const agui_finding *first = &group->first->finding;
    put_rule(out, first, group->known == group->count);
    putf(out, "×%" PRIu64, group->count);
    if (group->known && group->known < group->count) {
        putf(out, " (%" PRIu64 " known)", group->known);
    }
    putf(out, "  %s — %s", first->rule->title, group->count_at_events ? "events" : "stream-level");
    for (size_t i = 0; i < group->count_at_events && i < GROUP_SAMPLES; i++) {
        putf(out, "%s %" PRId64, i ? "," : "", group->first_events[i]);
    }
    if (group->count_at_events > GROUP_SAMPLES) {
        putf(out, " (+%" PRIu64 " more)", group->count_at_events - GROUP_SAMPLES);
    }
    put_link(out, first);
}

void write_grouped(struct writer *out, const struct contents *contents) {
    struct group fired[RULE_COUNT];
    size_t count = 0;
    uint64_t ungrouped = sum_of_severities(contents->totals);
    for (size_t rule = 0; rule < RULE_COUNT; rule++) {
        if (contents->groups[rule].first) {
            fired[count++] = contents->groups[rule];
            ungrouped -= contents->groups[rule].count;
        }
    }
    qsort(fired, count, sizeof fired[0], compare_groups);
    for (size_t i = 0; i < count; i++) {
        put_group(out, &fired[i]);
    }
    put_ending(out, contents, ungrouped);
}
