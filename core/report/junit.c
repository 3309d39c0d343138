/* JUnit XML: errors fail, and everything else that is worth a look is a skipped test. */
#include "core/report/contents.h"

#include <inttypes.h>

static const char *suite_name(const struct contents *contents) {
    return contents->target ? contents->target : TOOL_NAME;
}

static void put_class(struct writer *out, const struct contents *contents) {
    put(out, "\" classname=\"");
    put_xml(out, suite_name(contents));
    put(out, "\"");
}

static void put_finding(struct writer *out, const struct contents *contents,
                        const struct diagnostic *diagnostic) {
    const agui_finding *finding = &diagnostic->finding;
    putf(out, "    <testcase name=\"%s ", finding->rule->id);
    if (finding->event_index >= 0) {
        putf(out, "(event %" PRId64 ")", finding->event_index);
    } else {
        put(out, "(stream)");
    }
    put(out, diagnostic->origin ? " in " : "");
    put_xml(out, diagnostic->origin);
    put_class(out, contents);
    bool fails = finding->severity == AGUI_SEVERITY_ERROR;
    const char *element = fails ? "failure" : "skipped";
    putf(out, ">\n      <%s message=\"", element);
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

static void put_notes(struct writer *out, const struct contents *contents, const char *name,
                      const struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        putf(out, "    <testcase name=\"%s (%zu)", name, i + 1);
        put_class(out, contents);
        put(out, ">\n      <skipped message=\"");
        put_xml(out, notes->texts[i]);
        put(out, "\"/>\n    </testcase>\n");
    }
}

/* A scenario never fails here, as its findings have cases of their own. */
static void put_scenario(struct writer *out, const struct contents *contents,
                         const struct scenario_row *row) {
    put(out, "    <testcase name=\"scenario ");
    put_xml(out, row->name);
    put_class(out, contents);
    if (row->result == AGUI_SCENARIO_PASSED) {
        put(out, "/>\n");
        return;
    }
    putf(out, ">\n      <skipped message=\"%s%s", agui_scenario_result_name(row->result),
         row->detail ? ": " : "");
    put_xml(out, row->detail);
    put(out, "\"/>\n    </testcase>\n");
}

static void put_counts(struct writer *out, const struct contents *contents, uint64_t cases) {
    uint64_t failures = contents->listed[AGUI_SEVERITY_ERROR];
    uint64_t skipped = cases - failures;
    for (size_t i = 0; i < contents->scenario_count; i++) {
        skipped -= contents->scenarios[i].result == AGUI_SCENARIO_PASSED;
    }
    putf(out,
         "\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"0\" skipped=\"%" PRIu64
         "\">\n",
         cases ? cases : 1, failures, skipped);
}

void write_junit(struct writer *out, const struct contents *contents) {
    uint64_t cases = sum_of_severities(contents->listed) + contents->unchecked.count +
                     contents->internal_errors.count + contents->scenario_count;
    put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"" TOOL_NAME);
    put_counts(out, contents, cases);
    put(out, "  <testsuite name=\"");
    put_xml(out, suite_name(contents));
    put_counts(out, contents, cases);
    for (const struct diagnostic *at = contents->first; at; at = diagnostic_after(contents, at)) {
        put_finding(out, contents, at);
    }
    for (size_t i = 0; i < contents->scenario_count; i++) {
        put_scenario(out, contents, &contents->scenarios[i]);
    }
    put_notes(out, contents, "not fully checked", &contents->unchecked);
    put_notes(out, contents, "internal error", &contents->internal_errors);
    if (cases == 0) {
        put(out, "    <testcase name=\"AG-UI conformance");
        put_class(out, contents);
        put(out, "/>\n");
    }
    if (unlisted_count(contents)) {
        putf(out,
             "    <system-out>Findings not listed: %" PRIu64 ". Totals: errors %" PRIu64
             ", warnings %" PRIu64 ", info %" PRIu64 ".",
             unlisted_count(contents), contents->totals[AGUI_SEVERITY_ERROR],
             contents->totals[AGUI_SEVERITY_WARNING], contents->totals[AGUI_SEVERITY_INFO]);
        if (symptom_count(contents)) {
            putf(out, " Symptoms among them: %" PRIu64 ".", symptom_count(contents));
        }
        put(out, "</system-out>\n");
    }
    put(out, "  </testsuite>\n</testsuites>\n");
}
