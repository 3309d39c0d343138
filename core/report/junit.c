/* JUnit XML: new errors and failed scenarios fail, and all else that is worth a look is skipped. */
#include "core/report/contents.h"

#include "core/base/table.h"

#include <inttypes.h>

struct suite {
    const struct contents *contents;
    struct writer out; /* the cases */
    struct table names;
    uint64_t cases;
    uint64_t failures;
    uint64_t skipped;
};

struct used_name {
    struct entry entry;
    uint64_t uses;
};

static const char *suite_name(const struct contents *contents) {
    return contents->target ? contents->target : TOOL_NAME;
}

/* Returns where the name begins, for end_name(). */
static size_t begin_case(struct suite *suite) {
    suite->cases++;
    put(&suite->out, "    <testcase name=\"");
    return suite->out.text.size;
}

/* GitLab keeps only the first case of a name, so a repeated one gets a number. */
static void end_name(struct suite *suite, size_t start, const char *file) {
    static const struct hash_key fixed_key = {0};
    struct writer *out = &suite->out;
    while (out->text.status == BUFFER_OK) {
        struct slice name = slice_after(buffer_slice(&out->text), start);
        struct entry probe = table_probe(&fixed_key, 0, name);
        struct used_name *used = table_find(&suite->names, &probe);
        if (!used) {
            bool is_kept = table_add(&suite->names, &probe, sizeof *used);
            out->text.status = is_kept ? BUFFER_OK : BUFFER_NO_MEMORY;
            break;
        }
        putf(out, " #%" PRIu64, ++used->uses + 1);
    }
    put(out, "\" classname=\"");
    put_xml(out, file ? file : suite_name(suite->contents));
    put(out, "\"");
}

/* Returns the name of the element that it opens. */
static const char *begin_verdict(struct suite *suite, bool fails) {
    const char *element = fails ? "failure" : "skipped";
    ++*(fails ? &suite->failures : &suite->skipped);
    putf(&suite->out, ">\n      <%s message=\"", element);
    return element;
}

static void end_verdict(struct suite *suite) {
    put(&suite->out, "\"/>\n    </testcase>\n");
}

static void name_finding(struct suite *suite, const struct diagnostic *diagnostic) {
    struct writer *out = &suite->out;
    size_t start = begin_case(suite);
    putf(out, "%s ", diagnostic->finding.rule->id);
    if (diagnostic->finding.event_index >= 0) {
        putf(out, "(event %" PRId64 ")", diagnostic->finding.event_index);
    } else {
        put(out, "(stream)");
    }
    put(out, diagnostic->file || diagnostic->origin ? " in " : "");
    put_xml(out, diagnostic->file);
    put(out, diagnostic->file && diagnostic->origin ? ": " : "");
    put_xml(out, diagnostic->origin);
    end_name(suite, start, diagnostic->file);
}

static void put_finding(struct suite *suite, const struct diagnostic *diagnostic) {
    struct writer *out = &suite->out;
    const agui_finding *finding = &diagnostic->finding;
    bool fails = finding->severity == AGUI_SEVERITY_ERROR && !diagnostic->is_known;
    name_finding(suite, diagnostic);
    const char *element = begin_verdict(suite, fails);
    put(out, diagnostic->is_known ? "known " : "");
    if (finding->rule->is_symptom) {
        put(out, "symptom: ");
    } else if (!fails) {
        putf(out, "%s: ", agui_severity_name(finding->severity));
    }
    put_xml(out, finding->message);
    put(out, "\">");
    put_xml(out, finding->message);
    put(out, "\n");
    put_xml(out, finding->spec_url);
    putf(out, "</%s>\n    </testcase>\n", element);
}

static void begin_note(struct suite *suite, const char *name, size_t index) {
    size_t start = begin_case(suite);
    putf(&suite->out, "%s (%zu)", name, index + 1);
    end_name(suite, start, NULL);
    begin_verdict(suite, false);
}

static void put_notes(struct suite *suite, const char *name, const struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        begin_note(suite, name, i);
        put_xml(&suite->out, notes->texts[i]);
        end_verdict(suite);
    }
}

static void put_scenario(struct suite *suite, const struct scenario_row *row) {
    struct writer *out = &suite->out;
    size_t start = begin_case(suite);
    put(out, "scenario ");
    put_xml(out, row->name);
    end_name(suite, start, NULL);
    if (row->result == AGUI_SCENARIO_PASSED) {
        put(out, "/>\n");
        return;
    }
    begin_verdict(suite, row->result == AGUI_SCENARIO_FAILED);
    putf(out, "%s%s", agui_scenario_result_name(row->result), row->detail ? ": " : "");
    put_xml(out, row->detail);
    end_verdict(suite);
}

static void put_cases(struct suite *suite) {
    const struct contents *contents = suite->contents;
    for (const struct diagnostic *at = contents->first; at; at = diagnostic_after(contents, at)) {
        put_finding(suite, at);
    }
    for (size_t i = 0; i < contents->scenario_count; i++) {
        put_scenario(suite, &contents->scenarios[i]);
    }
    for (size_t i = 0; i < json_array_size(contents->gone); i++) {
        begin_note(suite,
                   is_partial(contents) ? "in the baseline, not seen in a partial check"
                                        : "gone from the baseline",
                   i);
        put_entry(&suite->out, json_array_get(contents->gone, i), put_xml);
        end_verdict(suite);
    }
    put_notes(suite, "not fully checked", &contents->unchecked);
    put_notes(suite, "internal error", &contents->internal_errors);
    if (suite->cases == 0) {
        size_t start = begin_case(suite);
        put(&suite->out, "AG-UI conformance");
        end_name(suite, start, NULL);
        put(&suite->out, "/>\n");
    }
}

static void put_counts(struct writer *out, const struct suite *suite) {
    putf(out,
         "\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"0\" skipped=\"%" PRIu64
         "\">\n",
         suite->cases, suite->failures, suite->skipped);
}

static void put_totals(struct writer *out, const struct contents *contents) {
    putf(out,
         "    <system-out>Findings not listed: %" PRIu64 ". Totals: errors %" PRIu64
         ", warnings %" PRIu64 ", info %" PRIu64 ".",
         unlisted_count(contents), contents->totals[AGUI_SEVERITY_ERROR],
         contents->totals[AGUI_SEVERITY_WARNING], contents->totals[AGUI_SEVERITY_INFO]);
    if (symptom_count(contents)) {
        putf(out, " Symptoms among them: %" PRIu64 ".", symptom_count(contents));
    }
    if (contents->gone) {
        putf(out, " Known among them: %" PRIu64 ".", sum_of_severities(contents->known));
    }
    put(out, "</system-out>\n");
}

void write_junit(struct writer *out, const struct contents *contents) {
    struct suite suite = {.contents = contents, .out = writer_new(false)};
    put_cases(&suite);
    table_fini(&suite.names, NULL);
    put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"" TOOL_NAME);
    put_counts(out, &suite);
    put(out, "  <testsuite name=\"");
    put_xml(out, suite_name(contents));
    put_counts(out, &suite);
    buffer_append(&out->text, buffer_slice(&suite.out.text));
    writer_discard(&suite.out, out);
    if (unlisted_count(contents)) {
        put_totals(out, contents);
    }
    put(out, "  </testsuite>\n</testsuites>\n");
}
