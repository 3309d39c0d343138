#include "core/findings/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_CAPACITY = 1024, MAX_HELD = 1024, MAX_SEEN_KEYS = 4096 };
/* Types for first_in_run_for(), beyond those that rules use. */
enum { SEEN_ONCE = 1 << 16, SEEN_WARNING };

struct held_finding {
    STAILQ_ENTRY(held_finding) link;
    agui_finding finding;
    struct finding_extras extras;
    uint64_t tally; /* past MAX_HELD: how many like it there were, which are only counted */
    bool is_delivered;
    char strings[]; /* the message, then the pointer */
};

static void drop_held(struct context *ctx, struct held_findings *held) {
    for (struct held_finding *next, *at = STAILQ_FIRST(&held->list); at; at = next) {
        next = STAILQ_NEXT(at, link);
        free(at);
    }
    STAILQ_INIT(&held->list);
    held->count = 0;
    account_adjust(&ctx->account, &held->bytes, 0);
}

void findings_init(struct context *ctx) {
    STAILQ_INIT(&ctx->findings.about_request.list);
    STAILQ_INIT(&ctx->findings.doubted.list);
    ctx->findings.misspelt_at = INT64_MIN;
}

void findings_begin_run(struct context *ctx) {
    drop_held(ctx, &ctx->findings.doubted);
    table_fini(&ctx->findings.seen_in_run, NULL);
    account_adjust(&ctx->account, &ctx->findings.seen_bytes, 0);
}

void findings_fini(struct context *ctx) {
    drop_held(ctx, &ctx->findings.about_request);
    findings_begin_run(ctx);
    subjects_fini(ctx);
}

void findings_note_target(struct context *ctx, const char *target) {
    struct slice rest = slice_of(target);
    struct slice path = slice_up_to(slice_split(&rest, '?'), POINTER_CAPACITY - 1);
    /* Any other target may be a URL with credentials. */
    path = slice_starts_with(path, SLICE("/")) ? path : SLICE("/");
    struct route_names *route = &ctx->findings.route;
    memcpy(route->path.text, path.data, path.size);
    pointer_back(&route->path, path.size);
    route->is_settled = false;
}

struct identity identity_of(const struct context *ctx, const agui_finding *finding,
                            const struct finding_extras *extras) {
    const struct route_names *route = &ctx->findings.route;
    const struct subject *subject = subject_find(ctx, extras->subject);
    struct identity identity = {{
        [IDENTITY_RULE] = finding->rule->id,
        [IDENTITY_CHECK] = catalog_checks[extras->check].name,
        [IDENTITY_ROUTE] = route->given || !route->path.size ? route->given : route->path.text,
        [IDENTITY_EVENT_TYPE] = finding->event_type,
        [IDENTITY_POINTER] = finding->pointer,
    }};
    if (subject) {
        identity.parts[subject->is_step ? IDENTITY_STEP : IDENTITY_TOOL] = subject->name;
    }
    return identity;
}

static struct finding_extras extras_of(struct context *ctx, const agui_finding *finding,
                                       enum check check, fingerprint subject) {
    struct findings *findings = &ctx->findings;
    struct route_names *route = &findings->route;
    if (!route->is_settled) {
        route->path = route_of_path(route->path.text, ctx->summary.thread_id, ctx->summary.run_id);
        route->is_settled = true;
    }
    struct finding_extras extras = {check, subject, NULL};
    if (findings->baseline) {
        struct identity identity = identity_of(ctx, finding, &extras);
        extras.entry = baseline_get(findings->baseline, &identity);
        if (!is_known(&extras) && route->given && route->path.size) {
            identity.parts[IDENTITY_ROUTE] = route->path.text;
            struct baseline_entry *by_path = baseline_find_listed(findings->baseline, &identity);
            extras.entry = by_path ? by_path : extras.entry;
        }
    }
    return extras;
}

static void deliver(struct context *ctx, agui_finding *finding, const struct finding_extras *extras,
                    uint64_t tally) {
    uint64_t count = tally ? tally : 1;
    uint64_t known = is_known(extras) ? count : 0;
    if (ctx->findings.baseline) {
        baseline_note_occurrence(ctx->findings.baseline, extras->entry);
    }
    ctx->findings.current = *extras;
    ctx->summary.known += known;
    ctx->findings.client_broke |= finding->breaks_client;
    ctx->summary.errors += finding->severity == AGUI_SEVERITY_ERROR ? count : 0;
    ctx->summary.warnings += finding->severity == AGUI_SEVERITY_WARNING ? count : 0;
    ctx->summary.info += finding->severity == AGUI_SEVERITY_INFO ? count : 0;
    ctx->summary.symptoms += finding->rule->is_symptom ? count : 0;
    uint64_t alike = known ? ctx->summary.known : count_findings(ctx) - ctx->summary.known;
    if (tally || alike > limit_of(ctx, AGUI_LIMIT_FINDINGS)) {
        ctx->findings.undelivered[finding->severity] += count;
        ctx->findings.undelivered_known[finding->severity] += known;
        if (ctx->findings.on_unreported) {
            ctx->findings.on_unreported(ctx->user, finding->rule, finding->severity, count);
        }
        skip_rule(ctx, SKIP_FINDINGS, finding->rule->index);
        return;
    }
    if (ctx->findings.on_delivered) {
        ctx->findings.on_delivered(ctx->findings.listener, finding);
    }
    if (ctx->callbacks->on_finding) {
        finding->thread_id = ctx->summary.thread_id;
        finding->run_id = ctx->summary.run_id;
        ctx->callbacks->on_finding(ctx->user, finding);
    }
}

/* While there is room, each entry of a baseline has its own tally, so that each is noted. */
static bool fits_tally(const struct held_findings *held, const struct held_finding *tally,
                       const agui_finding *finding, const struct finding_extras *extras) {
    return tally->finding.rule == finding->rule && tally->finding.severity == finding->severity &&
           (held->count < 2 * MAX_HELD ? tally->extras.entry == extras->entry
                                       : is_known(&tally->extras) == is_known(extras));
}

static void hold(struct context *ctx, struct held_findings *held, const agui_finding *finding,
                 const struct finding_extras *extras) {
    bool is_full = held->count >= MAX_HELD;
    if (is_full) {
        skip_rule(ctx, SKIP_FINDINGS, finding->rule->index);
        for (struct held_finding *at = held->last_single; (at = STAILQ_NEXT(at, link));) {
            if (fits_tally(held, at, finding, extras)) {
                at->finding.breaks_client |= finding->breaks_client;
                at->tally++;
                return;
            }
        }
    }
    const char *pointer = finding->pointer ? finding->pointer : "";
    size_t message_size = strlen(finding->message) + 1;
    size_t pointer_size = strlen(pointer) + 1;
    size_t size = sizeof(struct held_finding) + message_size + pointer_size;
    bool is_granted =
        account_adjust(&ctx->account, &held->bytes, held->bytes + size + BLOCK_OVERHEAD_BYTES);
    struct held_finding *copy = is_granted ? malloc(size) : NULL;
    if (!copy) {
        skip_rule(ctx, SKIP_NO_MEMORY, finding->rule->index);
        return;
    }
    copy->finding = *finding;
    copy->extras = *extras;
    copy->tally = is_full;
    copy->is_delivered = false;
    copy->finding.message = memcpy(copy->strings, finding->message, message_size);
    memcpy(copy->strings + message_size, pointer, pointer_size);
    copy->finding.pointer = finding->pointer ? copy->strings + message_size : NULL;
    STAILQ_INSERT_TAIL(&held->list, copy, link);
    held->last_single = is_full ? held->last_single : copy;
    held->count++;
}

void findings_release(struct context *ctx, struct held_findings *held) {
    for (struct held_finding *at = STAILQ_FIRST(&held->list); at; at = STAILQ_NEXT(at, link)) {
        if (!at->is_delivered) {
            deliver(ctx, &at->finding, &at->extras, at->tally);
        }
    }
    drop_held(ctx, held);
}

void findings_release_a2ui(struct context *ctx) {
    for (struct held_finding *at = STAILQ_FIRST(&ctx->findings.about_request.list); at;
         at = STAILQ_NEXT(at, link)) {
        if (!at->is_delivered && catalog_inputs[at->finding.rule->index].needs & NEED_SURFACES) {
            at->is_delivered = true;
            deliver(ctx, &at->finding, &at->extras, at->tally);
        }
    }
}

static struct entry probe_seen(const struct context *ctx, fingerprint subject, enum rule rule,
                               unsigned type, struct slice key) {
    uint64_t space = ((uint64_t)rule << 32 | type) ^ (ctx->findings.baseline ? subject : 0);
    return table_probe(&ctx->hash_key, space, key);
}

bool was_seen_in_run(const struct context *ctx, fingerprint subject, enum rule rule,
                     unsigned type) {
    struct entry probe = probe_seen(ctx, subject, rule, type, NO_SLICE);
    return table_find(&ctx->findings.seen_in_run, &probe);
}

static bool note_seen(struct context *ctx, fingerprint subject, enum rule rule, unsigned type,
                      struct slice key) {
    struct table *seen = &ctx->findings.seen_in_run;
    struct entry probe = probe_seen(ctx, subject, rule, type, key);
    if (table_find(seen, &probe)) {
        return false;
    }
    /* A key that cannot be kept only means that its finding may repeat. */
    size_t *bytes = &ctx->findings.seen_bytes;
    if (seen->count < MAX_SEEN_KEYS &&
        account_adjust(&ctx->account, bytes, *bytes + table_record_bytes(&probe, sizeof probe))) {
        table_add(seen, &probe, sizeof probe);
    }
    return true;
}

bool first_in_run_for(struct context *ctx, fingerprint subject, enum rule rule, unsigned type,
                      struct slice key) {
    return is_0x(ctx) || note_seen(ctx, subject, rule, type, key);
}

/* Where a warning or an error has named the cause, a symptom adds nothing. With a baseline, that
 * holds only for the same subject, as the cause may be known and the symptom new. */
static bool is_explained(const struct context *ctx, size_t symptom, fingerprint subject) {
    const int *cause = catalog_inputs[symptom].explained_by;
    while (*cause >= 0 &&
           !(ctx->findings.baseline ? was_seen_in_run(ctx, subject, *cause, SEEN_WARNING)
                                    : has_warned(ctx, *cause))) {
        cause++;
    }
    return *cause >= 0;
}

static agui_severity severity_of(const struct context *ctx, const agui_check *check,
                                 agui_column profile, bool info_at_most) {
    size_t rule = check->rule->index;
    /* A profile is a version of AG-UI, and says nothing of a stream that has none. */
    bool applies = ctx->stage == STAGE_A2UI || config_has_rule(ctx->config, check->rule);
    if (!applies || rule_is_stopped(ctx, rule)) {
        return AGUI_SEVERITY_OFF;
    }
    if (ctx->config->overrides[rule].set) {
        return ctx->config->overrides[rule].severity;
    }
    if (check->rule->is_symptom) {
        return ctx->config->symptoms;
    }
    agui_severity severity = check->severity[profile];
    return info_at_most && severity > AGUI_SEVERITY_INFO ? AGUI_SEVERITY_INFO : severity;
}

static void note_what_client_does(struct context *ctx, enum check check, const struct place *place,
                                  bool is_failed) {
    struct findings *findings = &ctx->findings;
    /* A recording's line endings may be an editor's, so its conversation is shown all the same. */
    bool is_forgiven = check == CHECK_CR_BETWEEN_FRAMES && findings->on_delivered &&
                       ctx->source == AGUI_SOURCE_RECORDING;
    if (is_failed && !is_forgiven && !findings->client_stopped) {
        findings->client_stopped = true;
        findings->stopped_at = place && place->index == NO_EVENT ? NO_EVENT : ctx->place.index;
    }
    if (check == CHECK_TYPE_MISSPELT) {
        findings->misspelt_at = ctx->place.index;
    }
}

static const struct place *place_of(const struct context *ctx, const struct site *site) {
    return site->place ? site->place : &ctx->place;
}

static fingerprint subject_of(struct context *ctx, enum check check, const struct site *site) {
    return site->has_subject
               ? site->subject
               : ctx->findings.find_subject(ctx->findings.finder, check, place_of(ctx, site));
}

static bool is_repeat(struct context *ctx, enum check check, const struct site *site) {
    if (!site->may_vary || !ctx->findings.baseline) {
        return was_raised(ctx, check);
    }
    struct pointer key = {0};
    pointer_append(&key, slice_of(place_of(ctx, site)->type));
    pointer_append(&key, slice_of(site->pointer));
    return !note_seen(ctx, subject_of(ctx, check, site), catalog_checks[check].rule->index,
                      SEEN_ONCE, slice_of(key.text));
}

static void note_warning(struct context *ctx, size_t rule, fingerprint subject) {
    ctx->findings.warned[rule / 8] |= 1U << rule % 8;
    if (ctx->findings.baseline) {
        note_seen(ctx, subject, rule, SEEN_WARNING, NO_SLICE);
    }
}

bool report(struct context *ctx, enum check check, struct site site, const char *format, ...) {
    if (site.is_once && is_repeat(ctx, check, &site)) {
        return false;
    }
    ctx->findings.raised[check / 8] |= 1U << check % 8;
    const agui_check *broken = &catalog_checks[check];
    bool blames_client = broken->blames == AGUI_BLAME_CLIENT;
    agui_column profile = blames_client ? ctx->request_version.profile : ctx->version.profile;
    agui_severity severity = severity_of(ctx, broken, profile, site.info_at_most);
    size_t rule = broken->rule->index;
    bool breaks_client = broken->breaks_client && !site.client_ignores;
    note_what_client_does(ctx, check, site.place,
                          breaks_client && !blames_client && !rule_is_stopped(ctx, rule));
    if (severity == AGUI_SEVERITY_OFF) {
        return false;
    }
    fingerprint subject = subject_of(ctx, check, &site);
    if (is_explained(ctx, rule, subject)) {
        return false;
    }
    if (severity >= AGUI_SEVERITY_WARNING) {
        note_warning(ctx, rule, subject);
    }
    char formatted[2 * MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    char message[MESSAGE_CAPACITY];
    copy_as_utf8(message, sizeof message, slice_of(formatted));

    const struct place *place = place_of(ctx, &site);
    struct pointer pointer;
    if (site.is_in_request) {
        pointer =
            pointer_format("%s%s", ctx->request_prefix ? ctx->request_prefix : "", site.pointer);
    }
    agui_finding finding = {
        .rule = broken->rule,
        .severity = severity,
        .message = message,
        .event_index = place->index,
        .event_type = site.omits_type ? NULL : place->type,
        .pointer = site.is_in_request ? pointer.text : site.pointer,
        .related_event_index = site.related,
        .spec_url = profile == AGUI_COLUMN_0X ? broken->rule->spec_url_0x : broken->spec_url,
        .blames = broken->blames,
        .breaks_client = breaks_client,
        .column = profile,
        .line = place->line,
    };
    struct finding_extras extras = extras_of(ctx, &finding, check, subject);
    if ((blames_client || site.awaits_recognition) && ctx->stage != STAGE_EVENTS &&
        ctx->stage != STAGE_A2UI) {
        hold(ctx, &ctx->findings.about_request, &finding, &extras);
    } else if (site.rests_on_request && ctx->run_may_be_history) {
        hold(ctx, &ctx->findings.doubted, &finding, &extras);
    } else {
        deliver(ctx, &finding, &extras, 0);
    }
    return true;
}
