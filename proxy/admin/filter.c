#include "proxy/admin/filter.h"

#include "core/base/iso8601.h"
#include "core/base/show.h"

#include <ctype.h>

/* NULL if it is empty. */
static const char *copy_id(char out[SUMMARY_ID_BYTES], struct slice id) {
    copy_as_utf8(out, SUMMARY_ID_BYTES, id);
    return id.size ? out : NULL;
}

/* Each of these accepts NULL, and returns false for a text that it does not know. */

static bool read_severity(const char *name, struct history_filter *filter) {
    filter->needs_symptom = slice_is(slice_of(name), "symptom");
    for (agui_severity each = AGUI_SEVERITY_INFO; each <= AGUI_SEVERITY_ERROR; each++) {
        if (slice_is(slice_of(name), agui_severity_name(each))) {
            filter->severity = each;
        }
    }
    return !name || filter->severity || filter->needs_symptom;
}

static bool is_outcome(const char *name) {
    agui_outcome outcome = 0;
    while (name && agui_outcome_name(outcome) && strcmp(name, agui_outcome_name(outcome)) != 0) {
        outcome++;
    }
    return agui_outcome_name(outcome) != NULL;
}

/* RFC 3339 allows small letters, and a space before the time. A plus that was not escaped arrives
 * as a space too. */
static bool read_time(const char *text, int64_t *unix_us) {
    enum { DATE_BYTES = sizeof "2026-01-31" - 1 };
    char plain[64];
    struct slice given = slice_trim(slice_of(text));
    for (size_t i = 0; i < given.size && i < sizeof plain; i++) {
        int c = (unsigned char)given.data[i];
        plain[i] = (char)(c != ' ' ? toupper(c) : i == DATE_BYTES ? 'T' : '+');
    }
    return !text ||
           (given.size <= sizeof plain && iso8601_read((struct slice){plain, given.size}, unix_us));
}

const char *filter_read(struct filter_query *query, const struct request *request) {
    struct history_filter *filter = &query->filter;
    *filter = FILTER_OF_ALL;
    filter->route = request_argument(request, "route");
    filter->outcome = request_argument(request, "outcome");
    filter->thread_id = copy_id(query->thread_id, slice_of(request_argument(request, "threadId")));
    filter->id_part =
        copy_id(query->search, slice_trim(slice_of(request_argument(request, "thread"))));
    const char *rule = request_argument(request, "rule");
    if (!read_severity(request_argument(request, "severity"), filter)) {
        return "The severity is error, warning, info or symptom.";
    }
    if (rule && !(filter->rule = agui_rule_find(rule))) {
        return "No rule has this ID.";
    }
    if (!is_outcome(filter->outcome)) {
        return "The outcome is success, interrupt, cancelled, run_error, truncated, client_abort, "
               "http_error, upstream_unreachable or passthrough.";
    }
    if (!request_switch(request, "problem", &filter->needs_problem) ||
        !request_switch(request, "open", &filter->needs_open) ||
        !request_switch(request, "failed", &filter->lets_failed_pass)) {
        return "Each of problem, open and failed is true or false.";
    }
    if (!read_time(request_argument(request, "since"), &filter->since) ||
        !read_time(request_argument(request, "until"), &filter->until)) {
        return "Each of since and until is a time in RFC 3339, such as 2026-01-31T14:05:00Z.";
    }
    /* So that an exchange passes at the very `startedUnixMs` that is given for it. */
    filter->until += filter->until % 1000 == 0 ? 999 : 0;
    if (!request_number(request, "before", 0, &filter->before)) {
        return "The value of before is the next of an earlier answer.";
    }
    return NULL;
}
