/* The whole core, through its public API. Input: the bytes of `struct options`, and then a call per
 * part, in any order: a letter (see follow()) and its argument. The calls are played with each body
 * whole and again in pieces, and must give the same findings. Some are redacted too. */
#include "core/json/pointer.h"
#include "core/json/scan.h"
#include "core/redaction.h"
#include "support/reports.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REMEMBERED_THREADS = 2, MAX_LISTED_FINDINGS = 4, MAX_HEAD_LINES = 5, MS = 1000 };
enum { KEEPS_TEXT = 3, REDACTED_SHARE = 4 };

static const int64_t start_unix_ms = 1767268800000; /* as in the fixtures */
static const agui_time thread_lifetime = (agui_time)3600 * 1000 * MS;
static const unsigned char hash_key[16] = "fuzzing the core";

struct options {
    uint8_t cut_seed;
    uint8_t format; /* of the report; from KEEPS_TEXT on, the conversation is kept too */
    uint8_t profile;
    uint8_t features;   /* a bit each */
    uint8_t limit;      /* which one to lower; past the last, none */
    uint8_t limit_root; /* of its value */
};

struct play {
    const agui_config *config;
    struct cutter cutter;
    agui_threads *threads;
    agui_report *report;
    struct buffer transcript;
    bool keeps_text;
    bool cuts_may_matter;
    agui_time now;

    agui_validator *validator;
    uint64_t events;
    uint64_t skip_reasons; /* a bit each */
};

static const char *or_none(const char *text) {
    return text ? text : "(none)";
}

static void on_finding(void *user, const agui_finding *finding) {
    struct play *play = user;
    const char *texts[] = {finding->message, finding->event_type, finding->pointer,
                           finding->thread_id, finding->run_id};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        REQUIRE(is_utf8(slice_of(texts[i])));
        note(&play->transcript, "%s | ", or_none(texts[i]));
    }
    REQUIRE(finding->message[0] && !has_control(slice_of(finding->message), ""));
    REQUIRE(pointer_is_valid(slice_of(finding->pointer)));
    REQUIRE(finding->severity != AGUI_SEVERITY_OFF && finding->spec_url);
    REQUIRE(finding->event_index >= -1 && finding->event_index < (int64_t)play->events);
    REQUIRE(finding->related_event_index >= -1 &&
            finding->related_event_index < (int64_t)play->events);
    note(&play->transcript, "%s %d at %" PRId64 ", related %" PRId64 ", line %" PRId64 "\n",
         finding->rule->id, finding->severity, finding->event_index, finding->related_event_index,
         finding->line);
    agui_report_add_finding(play->report, finding, NULL);
}

static void on_event(void *user, size_t type, agui_time time) {
    struct play *play = user;
    REQUIRE(agui_event_type_name(type) && time <= play->now);
    play->events++;
    struct slice payload;
    payload.data = agui_validator_payload(play->validator, &payload.size);
    buffer_append(&play->transcript, payload);
    note(&play->transcript, " is of type %zu\n", type);
}

static void on_skip(void *user, size_t reason, const char *detail) {
    struct play *play = user;
    const char *name = agui_skip_reason_name(reason);
    REQUIRE(name && !(play->skip_reasons >> reason & 1) && !has_control(slice_of(detail), ""));
    play->skip_reasons |= (uint64_t)1 << reason;
    /* How much a library decodes before it fails depends on the reads. */
    play->cuts_may_matter |= strcmp(name, "corrupt_encoding") == 0 || strstr(name, "expansion");
    note(&play->transcript, "skip %s\n", name);
}

/* Frees `rendered`. */
static void note_rendered(struct play *play, agui_format format, char *rendered) {
    struct slice text = slice_of(rendered);
    REQUIRE(rendered ? play->keeps_text : !play->keeps_text || play->skip_reasons);
    REQUIRE(is_utf8(text) && !has_control(text, "\n"));
    REQUIRE(!rendered || format != AGUI_FORMAT_JSON ||
            scan_json(text, SCAN_MAX_DEPTH).value.kind == J_OBJECT);
    buffer_append(&play->transcript, text);
    agui_string_free(rendered);
}

static void note_conversation(struct play *play, agui_format format) {
    note_rendered(play, format, agui_validator_conversation(play->validator, format, false));
    if (format == AGUI_FORMAT_JSON) {
        note_rendered(play, format, agui_validator_surfaces(play->validator));
    }
}

static void end_exchange(struct play *play) {
    if (!play->validator) {
        return;
    }
    const agui_summary *summary = agui_validator_summary(play->validator);
    REQUIRE(summary->events == play->events && summary->validated == !summary->reason);
    REQUIRE(is_utf8(slice_of(summary->thread_id)) && is_utf8(slice_of(summary->run_id)));
    note(&play->transcript, "%s, %s, %" PRIu64 " errors, %" PRIu64 " warnings, %" PRIu64 " info\n",
         agui_outcome_name(summary->outcome), or_none(summary->reason), summary->errors,
         summary->warnings, summary->info);
    note_conversation(play, AGUI_FORMAT_JSON);
    note_conversation(play, AGUI_FORMAT_TEXT);
    agui_validator_free(play->validator);
}

static void begin_exchange(struct play *play, agui_source source) {
    static const agui_callbacks callbacks = {on_finding, on_event, on_skip};
    end_exchange(play);
    play->events = play->skip_reasons = 0;
    play->validator = agui_validator_new(play->config, source, &callbacks, play);
    REQUIRE(play->validator);
    if (play->keeps_text) {
        agui_validator_keep_conversation(play->validator);
    }
    agui_validator_use_threads(play->validator, play->threads, start_unix_ms + play->now / MS);
}

/* The argument has a value per line. An empty line is an absent header. */
static void send_head(struct play *play, struct slice argument, bool is_request) {
    char *lines[MAX_HEAD_LINES];
    for (size_t i = 0; i < MAX_HEAD_LINES; i++) {
        struct slice line = slice_split(&argument, '\n');
        lines[i] = line.size ? strndup(line.data, line.size) : NULL;
    }
    if (is_request) {
        agui_validator_request_head(play->validator, or_none(lines[0]), or_none(lines[1]), lines[2],
                                    lines[3], lines[4]);
    } else {
        int status = (int)(strtoul(or_none(lines[0]), NULL, 10) % 1000);
        /* An error's body that fails to decode is given up with no skip to tell of it. */
        play->cuts_may_matter |= status >= 400 && lines[2];
        agui_validator_response_head(play->validator, status, lines[1], lines[2], lines[3] != NULL,
                                     play->now);
    }
    for (size_t i = 0; i < MAX_HEAD_LINES; i++) {
        free(lines[i]);
    }
}

static void send_body(struct play *play, struct slice body, bool is_request) {
    while (body.size) {
        struct slice piece = cutter_take(&play->cutter, &body);
        if (is_request) {
            agui_validator_request_body(play->validator, piece.data, piece.size);
        } else {
            agui_validator_feed(play->validator, piece.data, piece.size, play->now);
        }
        copy_free(piece);
    }
}

/* The argument is milliseconds, in up to four bytes with the lowest first. */
static agui_time pass_time(struct play *play, struct slice argument) {
    agui_time duration = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        duration += ((agui_time)take_byte(&argument) << shift) * MS;
    }
    play->now += duration;
    return duration;
}

static void follow(struct play *play, struct slice call) {
    uint8_t letter = take_byte(&call);
    switch (letter) {
    case 'N':
        begin_exchange(play, take_byte(&call) % (AGUI_SOURCE_RECORDING + 1));
        break;
    case 'Q':
    case 'H':
        send_head(play, call, letter == 'Q');
        break;
    case 'E':
        agui_validator_request_end(play->validator, play->now);
        break;
    case 'P':
        call = copy_of(call);
        agui_validator_feed_event(play->validator, call.data, call.size, 0);
        copy_free(call);
        break;
    case 'W':
        pass_time(play, call);
        break;
    case 'T':
        pass_time(play, call);
        agui_validator_tick(play->validator, play->now);
        break;
    case 'S':
        agui_validator_own_time(play->validator, pass_time(play, call));
        break;
    case 'F':
        agui_validator_finish(play->validator, take_byte(&call) % (AGUI_ENDING_UNREACHABLE + 1),
                              play->now);
        agui_report_add_validator(play->report, play->validator, "an exchange");
        break;
    default: /* 'B' is the request's body, and any other letter the response's */
        send_body(play, call, letter == 'B');
    }
}

static struct play play_all(const agui_config *config, struct slice calls, struct cutter cutter,
                            bool keeps_text) {
    struct play play = {
        .keeps_text = keeps_text,
        .config = config,
        .cutter = cutter,
        .threads = agui_threads_new(REMEMBERED_THREADS, thread_lifetime, hash_key),
        .report = agui_report_new("stdin", MAX_LISTED_FINDINGS),
        .transcript = buffer_with_limit(SIZE_MAX),
    };
    REQUIRE(play.threads && play.report);
    begin_exchange(&play, AGUI_SOURCE_TRAFFIC);
    while (calls.data) {
        follow(&play, take_part(&calls));
    }
    end_exchange(&play);
    agui_threads_free(play.threads);
    return play;
}

static void play_fini(struct play *play) {
    agui_report_free(play->report);
    buffer_fini(&play->transcript);
}

/* Returns whether the configuration lets findings depend on the reads. */
static bool configure(agui_config *config, struct options options) {
    /* Under 0.x, AGUI507 counts the reads. */
    static const struct {
        const char *name;
        bool counts_reads;
    } profiles[] = {{"auto", false}, {"1.0", false}, {"0.x", false}, {"0.x", true}};
    size_t profile = options.profile % COUNT_OF(profiles);
    REQUIRE(agui_config_set_profile(config, profiles[profile].name));
    if (strcmp(profiles[profile].name, "0.x") == 0 && !profiles[profile].counts_reads) {
        REQUIRE(agui_config_set_severity(config, "AGUI507", "off"));
    }
    for (size_t feature = 0; feature < agui_feature_count(); feature++) {
        if (options.features >> feature & 1) {
            REQUIRE(agui_config_declare_feature(config, agui_feature_name(feature)));
        }
    }
    if (agui_limit_at(options.limit)) {
        agui_config_set_limit(config, options.limit,
                              (size_t)options.limit_root * options.limit_root);
    }
    return profiles[profile].counts_reads;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct options options;
    if (size < sizeof options) {
        return 0;
    }
    memcpy(&options, data, sizeof options);
    struct slice calls = {(const char *)data + sizeof options, size - sizeof options};
    agui_config *config = agui_config_new();
    REQUIRE(config);
    bool counts_reads = configure(config, options);
    bool keeps_text = options.format >= KEEPS_TEXT;

    struct play whole = play_all(config, calls, (struct cutter){0}, keeps_text);
    struct play split = play_all(config, calls, cutter_of(options.cut_seed), keeps_text);
    if (!counts_reads && !whole.cuts_may_matter && !split.cuts_may_matter) {
        require_same(buffer_slice(&whole.transcript), buffer_slice(&split.transcript));
    }
    require_sound_rendering(whole.report, options.format);

    if (options.format % REDACTED_SHARE == 0) {
        require_sound_redaction(config, calls);
    }

    play_fini(&whole);
    play_fini(&split);
    agui_config_free(config);
    return 0;
}
