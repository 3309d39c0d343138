/* libagui-validate: judges an AG-UI exchange, and the A2UI carried in it.
 *
 * The library does no I/O, reads no clock and has no mutable globals. The caller hands a validator
 * what it saw, in this order, and findings come back through callbacks:
 *
 *     agui_validator_new
 *     agui_validator_request_header..., _request_head, _request_body..., _request_end
 *                                                                     (if there is a request)
 *     agui_validator_response_header..., _response_head               (unless it is a recording)
 *     agui_validator_feed... or _feed_event..., with _tick and _own_time in between
 *     agui_validator_finish
 *     agui_validator_summary, _feature, _skipped; then agui_validator_free
 *
 * No input makes a call fail. At a limit, or out of memory, the validator judges less and says so
 * through `on_skip`. One validator belongs to one thread at a time. Returned strings are static
 * unless a comment says otherwise. Structs that the library returns may gain members at the end. */
#ifndef AGUI_VALIDATE_H
#define AGUI_VALIDATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Microseconds: a reading of a monotonic clock, or a difference of two. */
typedef int64_t agui_time;

/* The library's version, such as "1.2.3". */
const char *agui_version(void);

/* ---- The catalog ---------------------------------------------------------------------------- */

typedef enum agui_severity {
    AGUI_SEVERITY_OFF,
    AGUI_SEVERITY_INFO,
    AGUI_SEVERITY_WARNING,
    AGUI_SEVERITY_ERROR,
} agui_severity;

/* "off", "info", "warning" or "error". */
const char *agui_severity_name(agui_severity severity);

typedef enum agui_blame { AGUI_BLAME_AGENT, AGUI_BLAME_CLIENT } agui_blame;

/* "agent" or "client". */
const char *agui_blame_name(agui_blame blame);

/* A profile: the protocol version that a run is held to. Each check has a severity for each. */
typedef enum agui_column {
    AGUI_COLUMN_0X,
    AGUI_COLUMN_UNDECLARED,
    AGUI_COLUMN_1_0,
} agui_column;

/* "0.x", "undeclared" or "1.0". */
const char *agui_column_name(agui_column column);

/* One way of breaking a rule. */
typedef struct agui_check {
    const struct agui_rule *rule;
    const char *trigger;
    agui_severity severity[3]; /* by agui_column */
    agui_blame blames;
    bool breaks_client; /* the official client fails the run on it */
    const char *spec_url;
    const char *name; /* such as "CALL_LEFT_OPEN"; baselines hold it, so it never changes */
} agui_check;

typedef struct agui_rule {
    size_t index; /* for agui_rule_at() */
    const char *id;
    const char *title;
    const char *category;
    const char *requirement;
    const char *symptom; /* what the user of the app sees */
    const char *fix;
    const char *spec_url;
    const char *spec_url_0x; /* the link under the 0.x profile; NULL if the rule is off there */
    size_t check_count;
    const agui_check *const *checks;
    bool is_symptom;      /* it names legal traffic that breaks the chat */
    bool describes_agent; /* as a note, it tells of a habit that is the same in every run */
} agui_rule;

size_t agui_rule_count(void);
/* NULL past the end. */
const agui_rule *agui_rule_at(size_t index);
/* NULL for an unknown ID. Case does not matter. */
const agui_rule *agui_rule_find(const char *id);

/* Every rule as JSON, for agui_string_free(), in the shape of ag-ui-validate's CATALOG:
 * {"catalogVersion", "spec", "rules"}. A rule's `severity` and `specUrl` are those of the profile
 * that its `since` names, and its `checks` have the rest. NULL when out of memory. */
char *agui_catalog_render(void);

/* Event types are numbered from 0; type 0 is "unknown". The name is NULL past the end. */
size_t agui_event_type_count(void);
const char *agui_event_type_name(size_t type);

/* The rows of the feature matrix, such as "shared-state". The name is NULL past the end. */
size_t agui_feature_count(void);
const char *agui_feature_name(size_t feature);

/* ---- Limits --------------------------------------------------------------------------------- */

typedef enum agui_limit {
    AGUI_LIMIT_EVENT_BYTES,
    AGUI_LIMIT_NESTING,
    AGUI_LIMIT_IDS,
    AGUI_LIMIT_ARGUMENT_BYTES,
    AGUI_LIMIT_STATE_BYTES,
    AGUI_LIMIT_STATE_DEPTH,
    AGUI_LIMIT_REQUEST_BYTES,
    AGUI_LIMIT_EXPANSION,
    AGUI_LIMIT_FINDINGS,
    AGUI_LIMIT_A2UI_BYTES,
    AGUI_LIMIT_CONVERSATION_BYTES,
} agui_limit;

typedef struct agui_limit_info {
    const char *name; /* such as "max-event-bytes" */
    const char *meaning;
    size_t default_value;
    size_t highest_value;
} agui_limit_info;

/* NULL past the last limit. */
const agui_limit_info *agui_limit_at(size_t limit);

/* Why something went unjudged, from a fixed set that suits a metric label: "event_size",
 * "unsupported_encoding" and so on. The name is NULL past the end. */
size_t agui_skip_reason_count(void);
const char *agui_skip_reason_name(size_t reason);

/* ---- Configuration -------------------------------------------------------------------------- */

/* Must outlive the validators that use it, and not change while any does. Threads may share it. */
typedef struct agui_config agui_config;

/* NULL when out of memory. */
agui_config *agui_config_new(void);
void agui_config_free(agui_config *config);

/* These return false, and change nothing, for a name or value that they do not know. */

/* "auto" (the default), "0.x" or "1.0". */
bool agui_config_set_profile(agui_config *config, const char *profile);
/* `severity` is "error", "warning", "info" or "off". */
bool agui_config_set_severity(agui_config *config, const char *rule_id, const char *severity);
/* Declares a feature that the agent is meant to use. */
bool agui_config_declare_feature(agui_config *config, const char *feature);
/* From 1 to the limit's `highest_value`. */
bool agui_config_set_limit(agui_config *config, agui_limit limit, size_t value);
/* Above 0; 30 seconds by default. */
bool agui_config_set_keepalive_window(agui_config *config, agui_time window);
/* The severity of every symptom that has none of its own from above; "info" by default. */
bool agui_config_set_symptoms(agui_config *config, const char *severity);
/* How long a run may go without an event before it hangs. Above 0; 30 seconds by default. */
bool agui_config_set_stall_window(agui_config *config, agui_time window);

/* Supplies an A2UI catalog that requests do not carry, and copies it: JSON with a `catalogId`, and
 * `components` as JSON Schemas. If it is refused, nothing changes, and `problem` gets the place and
 * the cause as one line, cut to `problem_capacity`. */
bool agui_config_add_a2ui_catalog(agui_config *config, const void *json, size_t size, char *problem,
                                  size_t problem_capacity);

/* Keys the id tables. Give random bytes wherever a peer could choose ids to collide. */
void agui_config_set_hash_key(agui_config *config, const unsigned char key[16]);

/* ---- Thread memory -------------------------------------------------------------------------- */

/* What rules need to know of a conversation thread's previous exchange: hashes, never text. It has
 * its own lock, so validators on any system thread may share it. It must outlive them. */
typedef struct agui_threads agui_threads;

/* Remembers up to `max_threads` threads, each for `lifetime` after its last exchange. `key` is as
 * for agui_config_set_hash_key(). NULL when out of memory. */
agui_threads *agui_threads_new(size_t max_threads, agui_time lifetime, const unsigned char key[16]);
void agui_threads_free(agui_threads *threads);

/* ---- A budget for memory -------------------------------------------------------------------- */

/* Bounds the estimated memory of many validators together, on any threads. It must outlive them.
 * The more a validator holds, the more it must leave free for smaller ones: nothing up to 16 KiB,
 * and 3/16 of the budget above 512 KiB. */
typedef struct agui_budget agui_budget;

/* NULL when out of memory. */
agui_budget *agui_budget_new(size_t max_bytes);
/* Accepts NULL. */
void agui_budget_free(agui_budget *budget);
size_t agui_budget_used(const agui_budget *budget);

/* ---- Findings ------------------------------------------------------------------------------- */

/* Every string is valid UTF-8 of bounded length and holds no payload text. `message` has no
 * control characters; `event_type`, `pointer` and the ids come from a peer and may. */
typedef struct agui_finding {
    const agui_rule *rule;
    agui_severity severity;
    const char *message;
    int64_t event_index;         /* from 0; -1 for the stream as a whole or the request */
    const char *event_type;      /* or NULL */
    const char *pointer;         /* RFC 6901, or NULL */
    int64_t related_event_index; /* or -1 */
    const char *spec_url;
    agui_blame blames;
    bool breaks_client;
    agui_column column;
    int64_t line;          /* from 1: where the event begins in the decoded body; 0 if unknown */
    const char *thread_id; /* or NULL */
    const char *run_id;    /* or NULL */
} agui_finding;

/* Any callback may be NULL. Arguments die on return. Of the validator's functions, a callback may
 * call only agui_validator_summary(), agui_validator_payload(), and those that are said to be for
 * it. `on_event` may also call agui_validator_conversation(). None is called before the exchange is
 * known to be AG-UI, except for findings about a run request, its silences and the head of its
 * response, findings about a preflight, and `on_skip`. */
typedef struct agui_callbacks {
    void (*on_finding)(void *user, const agui_finding *finding);
    /* Once per payload, readable or not, before its findings. `time` is that of its last piece. */
    void (*on_event)(void *user, size_t type, agui_time time);
    /* Once per reason and exchange. `detail` is a sentence with no text from a peer. */
    void (*on_skip)(void *user, size_t reason, const char *detail);
} agui_callbacks;

/* Is told of `count` findings that are in the summary but, at a limit, never reach `on_finding`. */
typedef void (*agui_unreported_callback)(void *user, const agui_rule *rule, agui_severity severity,
                                         uint64_t count);

/* ---- Baselines ------------------------------------------------------------------------------ */

/* The findings that a team knows of, and those that validators have had since. A finding is known
 * by its rule, check, route, event type, pointer, and tool or step. It has its own lock, so
 * validators on any thread may share it. It must outlive them, and any report that uses it. */
typedef struct agui_baseline agui_baseline;

/* It knows nothing yet. `key` is as for agui_config_set_hash_key(). NULL when out of memory. */
agui_baseline *agui_baseline_new(const unsigned char key[16]);
/* Accepts NULL. */
void agui_baseline_free(agui_baseline *baseline);

/* Adds the entries of a baseline's file, before any validator uses it. Returns NULL, or a sentence
 * on what is wrong at `*line`. */
const char *agui_baseline_read(agui_baseline *baseline, const void *text, size_t size,
                               int64_t *line);
/* Before the file `text` is replaced, has the new one keep those of its entries whose rule was off,
 * or all of them if `is_partial`. Returns how many entries that adds. Other lines are ignored. */
size_t agui_baseline_keep(agui_baseline *baseline, const void *text, size_t size, bool is_partial);
/* The file for the findings so far, for agui_string_free(). NULL if they come to more than 10,000
 * entries, and when out of memory. */
char *agui_baseline_render(const agui_baseline *baseline);
/* Calls `visit` with the line of each entry that was read and has not occurred, in sorted order.
 * It leaves out those whose rule some validator had off. False when out of memory. */
bool agui_baseline_gone(const agui_baseline *baseline, void (*visit)(void *user, const char *entry),
                        void *user);

/* ---- The validator -------------------------------------------------------------------------- */

typedef struct agui_validator agui_validator;

typedef enum agui_source {
    AGUI_SOURCE_TRAFFIC,   /* any HTTP exchange: the validator decides whether it is AG-UI */
    AGUI_SOURCE_ENDPOINT,  /* a live response that is meant to be AG-UI or bare A2UI */
    AGUI_SOURCE_RECORDING, /* the same from a file: no head, timing or connection */
} agui_source;

/* Borrows `config` and `callbacks` until it is freed. NULL when out of memory. */
agui_validator *agui_validator_new(const agui_config *config, agui_source source,
                                   const agui_callbacks *callbacks, void *user);
/* Accepts NULL, and a validator that was never finished. */
void agui_validator_free(agui_validator *validator);

/* Adds a callback. It gets the same `user` as those of agui_callbacks, and has the same rules. */
void agui_validator_count_unreported(agui_validator *validator, agui_unreported_callback count);
/* Another. It is called for each RUN_STARTED that begins a run, after `on_event`, as soon as the
 * summary has that run's ids. */
void agui_validator_watch_runs(agui_validator *validator, void (*on_run)(void *user));

/* Turns on the rules that rest on a thread's previous exchange. Call it before the request ends.
 * `unix_ms` is the wall clock, by which interrupts expire. */
void agui_validator_use_threads(agui_validator *validator, agui_threads *threads, int64_t unix_ms);
/* Keeps this exchange's thread apart from those of the same id under any other name, or under none
 * (NULL). Call it before agui_validator_use_budget() and any input. The name is not kept. */
void agui_validator_name_agent(agui_validator *validator, const char *agent);

/* Call it once, before any input and after agui_validator_use_threads(). What the budget has no
 * room for is skipped. False if that is the validator itself, which then judges nothing. */
bool agui_validator_use_budget(agui_validator *validator, agui_budget *budget);

/* Has every finding looked up and noted in the baseline, even past max-findings. Known findings
 * and new ones then have that limit each, and what is reported once in a run is reported once for
 * each tool or step, so that none hides behind a known one. Call it before any input. */
void agui_validator_use_baseline(agui_validator *validator, agui_baseline *baseline);
/* Gives the route a name, in place of the request's path. The name is borrowed until the validator
 * is freed, or NULL. A baseline's entries for the path still apply. */
void agui_validator_name_route(agui_validator *validator, const char *name);
/* For `on_finding`: whether the baseline lists the finding. */
bool agui_validator_knows_finding(const agui_validator *validator);

/* What the two functions below make of a header. */
typedef enum agui_header_use {
    AGUI_HEADER_UNUSED,
    AGUI_HEADER_PRESENCE, /* the value is never read, and may be left empty: Cookie, for one */
    AGUI_HEADER_VALUE,
} agui_header_use;

/* Case does not matter. */
agui_header_use agui_header_use_of(const char *name);

/* These turn on the checks of what a browser allows. Pass every header, or each that is used, in
 * any order and before the call for its head. Give both heads' headers or neither's: one that was
 * not passed counts as absent. They matter only for a request that has an Origin. */
void agui_validator_request_header(agui_validator *validator, const char *name, const char *value);
void agui_validator_response_header(agui_validator *validator, const char *name, const char *value);

/* A header that is absent is NULL; the values of a repeated one are joined by commas. Without
 * this call, the request's head is not judged. */
void agui_validator_request_head(agui_validator *validator, const char *method, const char *target,
                                 const char *content_type, const char *content_encoding,
                                 const char *accept);
void agui_validator_request_body(agui_validator *validator, const void *bytes, size_t size);
/* The whole request has been sent. The response's head may come first. If its body or its end does,
 * the request is skipped. */
void agui_validator_request_end(agui_validator *validator, agui_time now);

/* The final head, not a 1xx one. A recording may give one too, to name its framing, encoding and
 * status; without it the framing is sniffed. */
void agui_validator_response_head(agui_validator *validator, int status, const char *content_type,
                                  const char *content_encoding, bool has_content_length,
                                  agui_time now);

/* One read of the body, cut anywhere, with the transfer coding removed. */
void agui_validator_feed(agui_validator *validator, const void *bytes, size_t size, agui_time now);
/* One whole payload with no framing, in place of agui_validator_feed(). `line` is for findings. */
void agui_validator_feed_event(agui_validator *validator, const void *json, size_t size,
                               int64_t line);

/* For an event loop, which must not wait for a large event. This is agui_validator_feed(), but
 * before work that may take over a few milliseconds it copies what is left and returns false. The
 * next call should then be agui_validator_catch_up(), on another thread if the caller likes. */
bool agui_validator_feed_quickly(agui_validator *validator, const void *bytes, size_t size,
                                 agui_time now);
void agui_validator_catch_up(agui_validator *validator);
/* The same for agui_validator_request_end(), which is to be the next call if this returns false. It
 * also does so if the thread's previous exchange may be waiting to be judged; make that call after
 * those that wait already. The request keeps its place among those of its thread. */
bool agui_validator_request_end_quickly(agui_validator *validator, agui_time now);
/* Call it when you defer agui_validator_finish(), or defer the request's end (or a feed before it)
 * without calling the function above. Later requests of the thread then skip the rules on thread
 * memory, rather than be compared with an older exchange. It alone may be called while another
 * thread has the validator. */
void agui_validator_note_lag(agui_validator *validator);
/* Whether another call may take over a few milliseconds: a piece of a compressed request, the
 * request's end, finishing or freeing. */
bool agui_validator_is_heavy(const agui_validator *validator);
/* The caller fell behind and dropped some of a body. The rest of that request, or of that
 * response, is skipped; both are if the response's head has come before the request's end. */
void agui_validator_note_gap(agui_validator *validator);

/* Lets time pass, so that a silence is reported while it lasts. Call it at least every quarter of
 * the keepalive window and of the stall window, after feeding whatever is waiting to be read. */
void agui_validator_tick(agui_validator *validator, agui_time now);
/* Reports the caller's own delay: it had paused or stalled, and could not read for `duration`. That
 * time does not count as the agent's silence, and what is read next may have come at any point in
 * it. Call it before the next feed, tick or finish. */
void agui_validator_own_time(agui_validator *validator, agui_time duration);

typedef enum agui_ending {
    AGUI_ENDING_COMPLETE,    /* the body, or the file, ended properly */
    AGUI_ENDING_BROKEN,      /* the agent's connection broke after the head */
    AGUI_ENDING_ABANDONED,   /* the client left, or the caller gave up: no fault of the agent */
    AGUI_ENDING_UNREACHABLE, /* no response came */
} agui_ending;

/* Judges the end. Later input, and a second call, are ignored. */
void agui_validator_finish(agui_validator *validator, agui_ending ending, agui_time now);

typedef enum agui_outcome {
    AGUI_OUTCOME_SUCCESS,
    AGUI_OUTCOME_INTERRUPT,
    AGUI_OUTCOME_CANCELLED,
    AGUI_OUTCOME_RUN_ERROR,
    AGUI_OUTCOME_TRUNCATED,
    AGUI_OUTCOME_CLIENT_ABORT,
    AGUI_OUTCOME_HTTP_ERROR,
    AGUI_OUTCOME_UPSTREAM_UNREACHABLE,
    AGUI_OUTCOME_PASSTHROUGH,
} agui_outcome;

/* "success", "run_error" and so on; NULL past the last. */
const char *agui_outcome_name(agui_outcome outcome);

typedef struct agui_summary {
    bool validated;       /* the body is being judged, or was */
    const char *reason;   /* why not, as a word such as "not_ag_ui"; NULL if validated */
    agui_outcome outcome; /* set by agui_validator_finish() */
    bool replay;          /* the exchange replays a thread's history, so its timing says nothing */
    uint64_t events;
    uint64_t errors;
    uint64_t warnings;
    uint64_t info;
    const char *thread_id; /* of the latest run, else the request; NULL if unknown */
    const char *run_id;
    uint64_t symptoms; /* each is also counted under its severity */
    bool asks_for_run; /* the request has the form of a run's input, or most of it */
    uint64_t known;    /* findings that the baseline lists; each is also under its severity */
} agui_summary;

/* The state so far. The pointer is valid until the validator is freed; what it points to changes
 * with each call that gives input. */
const agui_summary *agui_validator_summary(const agui_validator *validator);

/* For a callback: the text of the event being judged, which is a peer's and may be any bytes. It
 * dies when the callback returns, and has no NUL at its end. A protobuf frame is given as JSON, and
 * too large an event is cut short. NULL between events, and for a frame that cannot be decoded. */
const char *agui_validator_payload(const agui_validator *validator, size_t *size);

/* "exercised", "not-exercised" or "not-inferable"; NULL past the last feature. */
const char *agui_validator_feature(const agui_validator *validator, size_t feature);

/* Calls `visit` once for each rule that was not judged, or may have missed something, and why. */
void agui_validator_skipped(const agui_validator *validator,
                            void (*visit)(void *user, const agui_rule *rule, const char *reason),
                            void *user);

/* ---- Reports -------------------------------------------------------------------------------- */

/* The findings of one validator or of many. Give it each finding from `on_finding`, and each
 * validator once it has finished. It has its own lock, so threads may share it, and rendering it
 * does not hold up those that add to it. Every string is copied, and escaped for each format. */
typedef struct agui_report agui_report;

/* `target` is a URL, a path, "stdin" or NULL. The report lists the first `max_listed` findings of
 * each severity, as many symptoms, as many of both that are known, and the first of every rule.
 * Its totals count them all. NULL when out of memory. */
agui_report *agui_report_new(const char *target, size_t max_listed);
/* Reads what AGUI_FORMAT_JSON wrote. On failure it returns NULL and, unless `cause` is NULL, sets
 * `*cause` to a sentence. */
agui_report *agui_report_from_json(const void *json, size_t size, const char **cause);
/* Accepts NULL. */
void agui_report_free(agui_report *report);

/* `origin` tells the exchanges of one report apart, such as "entry 3 (POST /agent)", or is NULL. */
void agui_report_add_finding(agui_report *report, const agui_finding *finding, const char *origin);
/* The same for `on_finding`, where the validator adds the check, the route, the tool or step, and
 * whether the finding is known. */
void agui_report_add_current(agui_report *report, const agui_validator *validator,
                             const agui_finding *finding, const char *origin);
/* Has the report tell known findings from new ones, and name the entries that are gone. */
void agui_report_use_baseline(agui_report *report, const agui_baseline *baseline);
/* For a report on several files: what is added from now on belongs to this one. */
void agui_report_begin_file(agui_report *report, const char *path);
/* SARIF gives the files under this absolute path relative to it. Call it before anything is added.
 */
void agui_report_set_root(agui_report *report, const char *folder);
/* Adds its event count, features and skipped rules, and notes each limit that it reached. */
void agui_report_add_validator(agui_report *report, const agui_validator *validator,
                               const char *origin);
/* Notes input that went unjudged, so that the report does not call it clean. */
void agui_report_add_unchecked(agui_report *report, const char *reason, const char *origin);

/* How a conversation that was held with an agent went. */
typedef enum agui_scenario_result {
    AGUI_SCENARIO_PASSED,
    AGUI_SCENARIO_FAILED,
    AGUI_SCENARIO_WARNING,
    AGUI_SCENARIO_SYMPTOM,
    AGUI_SCENARIO_KNOWN, /* its findings are all in the baseline */
    AGUI_SCENARIO_NOT_EXERCISED,
} agui_scenario_result;

/* "passed", "not exercised" and so on; NULL past the last. */
const char *agui_scenario_result_name(agui_scenario_result result);

/* Adds a row to the table of scenarios. For `fail_on` below, "failed" counts as an error and
 * "warning" as a warning. `detail` is a sentence or NULL. Past 200 rows, each is noted as unchecked
 * instead. */
void agui_report_add_scenario(agui_report *report, const char *name, agui_scenario_result result,
                              const char *detail);

/* False for a finding of severity `fail_on` or worse, or for more warnings than `max_warnings`,
 * where -1 is no limit. With AGUI_SEVERITY_OFF every report passes. Known findings do not count. */
bool agui_report_passes(const agui_report *report, agui_severity fail_on, int64_t max_warnings);

/* Whether a finding may be missing only because something went unchecked. */
bool agui_report_is_partial(const agui_report *report);

typedef enum agui_format {
    AGUI_FORMAT_TEXT,    /* each finding, then the summary */
    AGUI_FORMAT_GROUPED, /* each rule that fired, then the summary */
    AGUI_FORMAT_SUMMARY, /* totals, features, and what was not judged */
    AGUI_FORMAT_JSON,
    AGUI_FORMAT_SARIF,
    AGUI_FORMAT_JUNIT,
} agui_format;

/* These return UTF-8 that ends in a newline, for agui_string_free(); NULL when out of memory or
 * for a format that they do not have. `color` adds terminal colours to the three text formats. */
char *agui_report_render(const agui_report *report, agui_format format, bool color);
/* AGUI_FORMAT_TEXT, or AGUI_FORMAT_JSON for one of the report's `diagnostics` on one line. */
char *agui_finding_render(const agui_finding *finding, const char *origin, agui_format format,
                          bool color);
/* The same for `on_finding`, with what agui_report_add_current() adds but for the route, of which
 * a log has its own. `file` may be NULL. */
char *agui_validator_render_finding(const agui_validator *validator, const agui_finding *finding,
                                    const char *file, const char *origin, agui_format format,
                                    bool color);
/* Accepts NULL. */
void agui_string_free(char *string);

/* ---- The conversation ----------------------------------------------------------------------- */

/* Has the validator keep the text of the messages and the state, which judging alone does not.
 * Call it before any input. The text counts towards max-conversation-bytes. */
void agui_validator_keep_conversation(agui_validator *validator);
/* The conversation as the official client holds it after the input so far, for agui_string_free().
 * AGUI_FORMAT_JSON gives {"messages": [...], "state": ...}. AGUI_FORMAT_TEXT is for people, and has
 * each finding beside the message that it concerns. NULL for another format, if the conversation
 * was not kept or a limit lost it, and when out of memory. From `on_event`, it is the conversation
 * just before that event, however the body was cut, compressed or framed. */
char *agui_validator_conversation(const agui_validator *validator, agui_format format, bool color);
/* The A2UI surfaces in that conversation as outlines, with their bound values and findings:
 * {"surfaces": [...], "leftOut": [...]}, for agui_string_free(). NULL when that gives NULL. */
char *agui_validator_surfaces(const agui_validator *validator);

/* ---- Bodies --------------------------------------------------------------------------------- */

/* Undoes a Content-Encoding, which may be NULL, for showing a body; a validator needs no such call.
 * `*size` is that of `bytes`, and becomes that of the result, which is for agui_string_free(), has
 * no NUL at its end, and is NULL if empty. `*is_whole` is false if it stops at `max_bytes`, at
 * bytes that do not decode, at an unknown encoding, or for lack of memory. */
char *agui_body_decompress(const char *content_encoding, const void *bytes, size_t *size,
                           size_t max_bytes, bool *is_whole);

/* ---- The host ------------------------------------------------------------------------------- */

/* The files and the terminal of the command below, since the library does no I/O. */

typedef enum agui_stream { AGUI_STREAM_OUTPUT = 1, AGUI_STREAM_ERROR = 2 } agui_stream;

typedef enum agui_file_kind {
    AGUI_FILE_MISSING,
    AGUI_FILE_REGULAR,
    AGUI_FILE_FOLDER,
    AGUI_FILE_TERMINAL, /* need be told only of standard input */
    AGUI_FILE_OTHER,    /* a pipe or a device */
} agui_file_kind;

/* It is zeroed before a host fills it. */
typedef struct agui_file_info {
    uint64_t device; /* with `inode`, the same for every path to the file; 0 and 0 if unknown */
    uint64_t inode;
    uint64_t size;
    uint32_t kind;        /* an agui_file_kind */
    uint32_t permissions; /* as chmod takes them */
} agui_file_info;

/* Results of `read`. */
enum { AGUI_READ_FAILED = -1, AGUI_READ_AGAIN = -2 };

/* Collects the names in a folder. */
typedef struct agui_names agui_names;
/* Copies the name. False when out of memory. */
bool agui_names_add(agui_names *names, const char *name);

/* Every function is required; a host without files lets theirs fail. Arguments die on return. Paths
 * are as the user gave them, joined by "/", and a NULL one is standard input. */
typedef struct agui_host {
    void *user;

    /* Why the last call failed, such as "Permission denied", cut to `capacity` with its NUL. */
    void (*explain)(void *user, char *text, size_t capacity);
    bool (*random)(void *user, void *bytes, size_t size);

    /* It may hold standard output back until `flush`, or until it prints an error. */
    bool (*print)(void *user, agui_stream stream, const char *text, size_t size);
    /* False if any output so far has been lost. */
    bool (*flush)(void *user);

    /* Follows links. A path that leads nowhere is no failure, but AGUI_FILE_MISSING. */
    bool (*describe)(void *user, const char *path, agui_file_info *info);
    /* The absolute path of something that exists, without links, and with "/" between folders. */
    bool (*resolve)(void *user, const char *path, char *resolved, size_t capacity);
    /* Calls agui_names_add() for each entry, in any order. */
    bool (*list)(void *user, const char *folder, agui_names *names);

    /* A number of 0 or more for `read` and `close`, or -1. */
    int (*open)(void *user, const char *path);
    /* How many bytes it gave, and 0 at the end. It may wait, and then give AGUI_READ_AGAIN. */
    int (*read)(void *user, int file, void *bytes, int capacity);
    void (*close)(void *user, int file);

    /* Whether a file that exists could be written. */
    bool (*may_write)(void *user, const char *path);
    /* Replaces the contents of a file, which it makes if need be. It may be a pipe or a device. */
    bool (*write)(void *user, const char *path, const char *text, size_t size);
    /* The same for a file that must not exist yet, and is on the disk on return. It gets
     * `permissions`, or the usual ones if they are 0. */
    bool (*create)(void *user, const char *path, const char *text, size_t size,
                   uint32_t permissions);
    /* Replaces `to`, if that exists. */
    bool (*rename)(void *user, const char *from, const char *to);
    bool (*remove)(void *user, const char *path);
} agui_host;

/* ---- The command ---------------------------------------------------------------------------- */

/* `agui-validate`, for a binding to put on a terminal or to run on files in memory. It takes the
 * arguments of `agui-proxy check`, reads the same forms of file, and prints the same reports.
 *
 *     agui_command_new
 *     agui_command_start                  returns the exit status, unless the target is a URL:
 *     agui_command_call, _body            the host sends that request,
 *     agui_command_validator              gives this validator what happens,
 *     agui_command_finish                 and gets the exit status
 *     agui_command_free */
typedef struct agui_command agui_command;

/* Borrows `host` until it is freed. `may_color` says that standard output is a terminal whose user
 * has not refused colours. NULL when out of memory. */
agui_command *agui_command_new(const agui_host *host, bool may_color);
/* Accepts NULL. */
void agui_command_free(agui_command *command);

/* In place of an exit status: the target is a URL. */
enum { AGUI_COMMAND_CALLS = -1 };

/* Call it once, with the arguments after the command's name, which it borrows until it is freed.
 * Returns 0 for a pass, 1 for findings, and 2 after printing why it could not check. */
int agui_command_start(agui_command *command, size_t count, const char *const arguments[]);

/* The rest is for after AGUI_COMMAND_CALLS. What they return lives until agui_command_finish(). */

/* The POST to send, as JSON: {"url", "headers": [[name, value], ...], "timeoutMs" (0 for none),
 * "keepaliveWindowMs", "stallWindowMs"}. */
const char *agui_command_call(const agui_command *command);
const void *agui_command_body(const agui_command *command, size_t *size);

/* It has the request's head and body already, and prints its findings itself. Give it the request's
 * end, the response and the passing time. Neither finish it nor free it. */
agui_validator *agui_command_validator(agui_command *command);

/* Judges the end, prints the report and returns the exit status. `status` is the response's, or 0
 * if none came. `error` says why the exchange did not come to its proper end, or is NULL. */
int agui_command_finish(agui_command *command, int status, const char *error, bool has_timed_out,
                        agui_time now);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
