#include "core/findings.h"

#include "core/validator.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_CAPACITY = 1024, MAX_HELD = 1024, MAX_ONCE_KEYS = 4096 };

struct held_finding {
    STAILQ_ENTRY(held_finding) link;
    agui_finding finding;
    char strings[]; /* the message, then the pointer */
};

/* Findings that are counted, but not reported singly. */
struct tally {
    const agui_rule *rule;
    agui_severity severity;
    bool breaks_client;
    uint64_t count;
};

static void drop_held(agui_validator *v, struct held_findings *held) {
    for (struct held_finding *next, *at = STAILQ_FIRST(&held->list); at; at = next) {
        next = STAILQ_NEXT(at, link);
        free(at);
    }
    STAILQ_INIT(&held->list);
    held->count = 0;
    buffer_fini(&held->tallies);
    account_adjust(&v->account, &held->bytes, 0);
}

void findings_init(agui_validator *v) {
    struct findings *findings = &v->findings;
    STAILQ_INIT(&findings->about_request.list);
    STAILQ_INIT(&findings->doubted.list);
    findings->about_request.tallies = findings->doubted.tallies = scratch_buffer(v);
}

void agui_validator_count_unreported(agui_validator *validator, agui_unreported_callback count) {
    validator->findings.on_unreported = count;
}

void findings_begin_run(agui_validator *v) {
    drop_held(v, &v->findings.doubted);
    table_fini(&v->findings.once, NULL);
    account_adjust(&v->account, &v->findings.once_bytes, 0);
}

void findings_fini(agui_validator *v) {
    drop_held(v, &v->findings.about_request);
    findings_begin_run(v);
}

static struct tally tally_of(const agui_finding *finding) {
    return (struct tally){finding->rule, finding->severity, finding->breaks_client, 1};
}

static void add_to_summary(agui_validator *v, struct tally tally) {
    v->findings.client_broke |= tally.breaks_client;
    v->summary.errors += tally.severity == AGUI_SEVERITY_ERROR ? tally.count : 0;
    v->summary.warnings += tally.severity == AGUI_SEVERITY_WARNING ? tally.count : 0;
    v->summary.info += tally.severity == AGUI_SEVERITY_INFO ? tally.count : 0;
}

static void count_unreported(agui_validator *v, struct tally tally) {
    v->findings.undelivered[tally.severity] += tally.count;
    if (v->findings.on_unreported) {
        v->findings.on_unreported(v->user, tally.rule, tally.severity, tally.count);
    }
}

static void deliver(agui_validator *v, agui_finding *finding) {
    agui_summary *summary = &v->summary;
    add_to_summary(v, tally_of(finding));
    if (summary->errors + summary->warnings + summary->info > limit_of(v, AGUI_LIMIT_FINDINGS)) {
        count_unreported(v, tally_of(finding));
        skip_note(v, SKIP_FINDINGS);
    } else if (v->callbacks->on_finding) {
        finding->thread_id = summary->thread_id;
        finding->run_id = summary->run_id;
        v->callbacks->on_finding(v->user, finding);
    }
}

static size_t count_tallies(const struct held_findings *held) {
    return held->tallies.size / sizeof(struct tally);
}

static void hold_as_tally(agui_validator *v, struct held_findings *held, struct tally tally) {
    struct tally *all = (struct tally *)held->tallies.data;
    for (size_t i = 0; i < count_tallies(held); i++) {
        if (all[i].rule == tally.rule && all[i].severity == tally.severity) {
            all[i].breaks_client |= tally.breaks_client;
            all[i].count += tally.count;
            return;
        }
    }
    if (!buffer_append(&held->tallies, (struct slice){(const char *)&tally, sizeof tally})) {
        skip_rule(v, SKIP_NO_MEMORY, tally.rule->index);
    }
}

static void hold(agui_validator *v, struct held_findings *held, const agui_finding *finding) {
    if (held->count == MAX_HELD) {
        skip_rule(v, SKIP_FINDINGS, finding->rule->index);
        hold_as_tally(v, held, tally_of(finding));
        return;
    }
    const char *pointer = finding->pointer ? finding->pointer : "";
    size_t message_size = strlen(finding->message) + 1;
    size_t pointer_size = strlen(pointer) + 1;
    size_t size = sizeof(struct held_finding) + message_size + pointer_size;
    bool is_granted =
        account_adjust(&v->account, &held->bytes, held->bytes + size + BLOCK_OVERHEAD_BYTES);
    struct held_finding *copy = is_granted ? malloc(size) : NULL;
    if (!copy) {
        skip_rule(v, SKIP_NO_MEMORY, finding->rule->index);
        return;
    }
    copy->finding = *finding;
    copy->finding.message = memcpy(copy->strings, finding->message, message_size);
    memcpy(copy->strings + message_size, pointer, pointer_size);
    copy->finding.pointer = finding->pointer ? copy->strings + message_size : NULL;
    STAILQ_INSERT_TAIL(&held->list, copy, link);
    held->count++;
}

void findings_release(agui_validator *v, struct held_findings *held) {
    for (struct held_finding *at = STAILQ_FIRST(&held->list); at; at = STAILQ_NEXT(at, link)) {
        deliver(v, &at->finding);
    }
    const struct tally *tallies = (const struct tally *)held->tallies.data;
    for (size_t i = 0; i < count_tallies(held); i++) {
        add_to_summary(v, tallies[i]);
        count_unreported(v, tallies[i]);
    }
    drop_held(v, held);
}

static agui_severity severity_of(const agui_validator *v, const agui_check *check,
                                 agui_column column, bool info_at_most) {
    size_t rule = check->rule->index;
    /* A profile is a version of AG-UI, and says nothing of a stream that has none. */
    bool applies = v->stage == STAGE_A2UI || config_has_rule(v->config, check->rule);
    if (!applies || v->skips.rules[rule].muted) {
        return AGUI_SEVERITY_OFF;
    }
    if (v->config->overrides[rule].set) {
        return v->config->overrides[rule].severity;
    }
    agui_severity severity = check->severity[column];
    return info_at_most && severity > AGUI_SEVERITY_INFO ? AGUI_SEVERITY_INFO : severity;
}

bool report(agui_validator *v, enum check check, struct site site, const char *format, ...) {
    const agui_check *broken = &catalog_checks[check];
    bool blames_client = broken->blames == AGUI_BLAME_CLIENT;
    agui_column column = blames_client ? v->request.version.column : v->version.column;
    agui_severity severity = severity_of(v, broken, column, site.info_at_most);
    if (severity == AGUI_SEVERITY_OFF) {
        return false;
    }
    char formatted[2 * MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    char message[MESSAGE_CAPACITY];
    copy_as_utf8(message, sizeof message, slice_of(formatted));

    agui_finding finding = {
        .rule = broken->rule,
        .severity = severity,
        .message = message,
        .event_index = site.place.index,
        .event_type = site.place.type,
        .pointer = site.pointer,
        .related_event_index = site.related,
        .spec_url = column == AGUI_COLUMN_0X ? broken->rule->spec_url_0x : broken->spec_url,
        .blames = broken->blames,
        .breaks_client = broken->breaks_client && !site.client_ignores,
        .column = column,
        .line = site.place.line,
    };
    if (blames_client && v->stage != STAGE_EVENTS) {
        hold(v, &v->findings.about_request, &finding);
    } else if (site.rests_on_request && v->run.maybe_history) {
        hold(v, &v->findings.doubted, &finding);
    } else {
        deliver(v, &finding);
    }
    return true;
}

bool first_in_run(agui_validator *v, enum rule rule, unsigned type, struct slice subject) {
    struct table *once = &v->findings.once;
    struct entry probe = table_probe(&v->hash_key, (uint64_t)rule << 32 | type, subject);
    if (table_find(once, &probe)) {
        return false;
    }
    /* A key that cannot be kept only means that its finding may repeat. */
    size_t *bytes = &v->findings.once_bytes;
    if (once->count < MAX_ONCE_KEYS &&
        account_adjust(&v->account, bytes, *bytes + table_record_bytes(&probe, sizeof probe))) {
        table_add(once, &probe, sizeof probe);
    }
    return true;
}
