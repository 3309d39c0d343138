#include "config/table.h"

#include <assert.h>

enum { KIB = 1024, MIB = 1024 * KIB };

static const char *find_host_fault(const char *name) {
    bool is_name = *name && !name[strspn(name, NAME_CHARACTERS)];
    return is_name ? NULL : "is not a host name with no port, such as proxy.internal";
}

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct setting rows[] = {
    {"config", "General", VALIDATING | COMMAND_HEALTH, KIND_TEXT, AT(core.config_file), "FILE",
     .help = "A JSON file of settings and named routes. SIGHUP has the proxy read it again."},

    {"upstream", "Relay", COMMAND_SERVE, KIND_TEXT, AT(upstream), "URL",
     .help = "The agent's http or https URL, where requests go unless their route names another. "
             "A path in it is put before each request's path. Required.",
     .scope = SCOPE_AGENT},
    {"upstream-ca", "Relay", COMMAND_SERVE | COMMAND_CHECK, KIND_TEXT, AT(upstream_ca_file), "FILE",
     .help = "PEM certificates to trust for an https upstream, in place of the system's.",
     .scope = SCOPE_AGENT},
    {"rewrite-host", "Relay", COMMAND_SERVE, KIND_SWITCH, AT(rewrite_host),
     .help = "Send the upstream's name as Host, as hosted agents need, and not the client's.",
     .scope = SCOPE_AGENT},
    {"listen", "Relay", PROXYING | COMMAND_MOCK, KIND_ADDRESS, AT(listen), "HOST:PORT",
     .help = "Where clients connect. Every path belongs to the agent.",
     .default_text = "127.0.0.1:8080"},
    {"admin", "Relay", PROXYING | COMMAND_HEALTH, KIND_ADDRESS, AT(admin), "HOST:PORT",
     .help = "Where the live page, /metrics, /healthz, /readyz and /report are served.",
     .default_text = "127.0.0.1:9464"},
    {"admin-host", "Relay", PROXYING, KIND_LIST, AT(admin_hosts), "NAME",
     .help = "A host name under which the live page and /report may be read, besides localhost "
             "and IP addresses. Repeatable.",
     .find_fault = find_host_fault},
    {"admin-token-file", "Relay", PROXYING, KIND_TEXT, AT(admin_token_file), "FILE",
     .help = "A file with the token that the live page and /report then ask for, as a bearer token "
             "or as a password. Probes and /metrics need none."},
    {"workers", "Relay", PROXYING, KIND_NUMBER, AT(workers), "N",
     .help = "Event loops, each on its own thread. They share the port and the metrics.",
     .default_number = 1, .lowest = 1, .highest = 256},
    {"max-connections", "Relay", PROXYING, KIND_NUMBER, AT(max_connections), "N",
     .help = "Client connections at once; more get 503. Lowered to fit the limit on open files.",
     .default_number = 20000, .lowest = 1, .highest = 1000000},
    {"max-head-bytes", "Relay", PROXYING, KIND_NUMBER, AT(max_head_bytes), "N",
     .help = "The size of request head, and of response head, that each connection has room for.",
     .default_number = 16 * KIB, .lowest = 4 * KIB, .highest = 256 * KIB},
    {"connect-timeout", "Relay", PROXYING, KIND_SECONDS, AT(connect_timeout), "SECONDS",
     .help = "Time to find the agent and connect to it, TLS included; then the client gets 502.",
     .default_text = "10"},
    {"client-timeout", "Relay", PROXYING, KIND_SECONDS, AT(client_timeout), "SECONDS",
     .help = "Time for a client to send a whole request head, and the longest pause in a request "
             "body. Responses never time out.",
     .default_text = "60"},
    {"drain-timeout", "Relay", PROXYING, KIND_SECONDS, AT(drain_timeout), "SECONDS",
     .help = "Time that open streams get to finish after SIGTERM or SIGINT.",
     .default_text = "25", .may_be_zero = true},

    {"agent-only", "Parts of the demo", COMMAND_DEMO, KIND_SWITCH, AT(demo_agent_only),
     .help = "Run only the agent, at the --listen address.", .flag_only = true},
    {"client-only", "Parts of the demo", COMMAND_DEMO, KIND_ADDRESS, AT(demo_callee), "HOST:PORT",
     .help = "Run only the client, and have it call the proxy at this address.", .flag_only = true},

    {"speed", "Mock agent", COMMAND_MOCK, KIND_TEXT, AT(mock_speed), "N",
     .help = "Play this many times as fast as recorded: 0.5 doubles each pause, and 0 does not wait.",
     .default_text = "1", .flag_only = true},
    {"example", "Mock agent", COMMAND_MOCK, KIND_TEXT, AT(mock_rule), "ID",
     .help = "Serve this rule's failing example, in place of files.",
     .flag = "rule", .flag_only = true, .find_fault = setting_find_rule_fault},

    {"ready", "Probe", COMMAND_HEALTH, KIND_SWITCH, AT(probe_readiness),
     .help = "Ask for /readyz, which fails while the proxy drains, in place of /healthz.",
     .flag_only = true},

    {"markdown", "Rules", COMMAND_RULES, KIND_SWITCH, AT(print_markdown),
     .help = "Print the manual's page in place of plain text.", .flag_only = true},

    {"log-format", "Log", PROXYING, KIND_CHOICE, AT(log_format), "auto|pretty|json",
     .help = "The form of the log on standard output; auto is pretty on a terminal, else json.",
     .default_text = "auto"},
    {"log-level", "Log", PROXYING, KIND_CHOICE, AT(log_level), "info|warning|error",
     .help = "The lowest level that is logged. Metrics count everything.",
     .default_text = "info"},
    {"log-repeats", "Log", PROXYING, KIND_NUMBER, AT(log_repeats), "N",
     .help = "Findings logged for one rule in one exchange. The rest are only counted.",
     .default_number = 10, .lowest = 1, .highest = 1000000},
    {"log-queue-bytes", "Log", PROXYING, KIND_NUMBER, AT(log_queue_bytes), "N",
     .help = "Log text that may wait for a slow reader. Lines past it are dropped and counted.",
     .default_number = 4 * MIB, .lowest = 16 * KIB, .highest = 1024 * MIB},

    {"history", "History", PROXYING, KIND_TEXT, AT(history_file), "FILE",
     .help = "Keep the history in this SQLite file, so that it outlasts the proxy. Without it, the "
             "history is in memory."},
    {"record", "History", PROXYING, KIND_CHOICE, AT(record), "off|problems|all",
     .help = "Keep the request and the response, prompts included, of each problem or of all runs.",
     .default_text = "off"},
    {"history-max-age", "History", PROXYING, KIND_SECONDS, AT(history_max_age), "SECONDS",
     .help = "How long the history keeps an exchange. The default is 30 days.",
     .default_text = "2592000"},
    {"history-max-bytes", "History", PROXYING, KIND_NUMBER, AT(history_max_bytes), "N",
     .help = "The size of the history's file. Without a file: the memory that --record adds to the "
             "history, where the default is 32 MiB. Healthy exchanges make room first.",
     .default_number = 1024 * MIB, .lowest = 256 * KIB, .highest = (size_t)1024 * 1024 * MIB},
    {"live-exchanges", "History", PROXYING, KIND_NUMBER, AT(live_exchanges), "N",
     .help = "Ended exchanges that the history keeps; 0 switches it off. With --history or "
             "--record there is no default, and size alone decides.",
     .default_number = 1000, .highest = 1000 * 1000 * 1000},
    {"live-bytes", "History", PROXYING, KIND_NUMBER, AT(live_bytes), "N",
     .help = "Memory for timelines, findings and payloads: half for ended exchanges, half for open "
             "ones.",
     .default_number = 16 * MIB, .lowest = 64 * KIB, .highest = 1024 * MIB},
    {"live-payloads", "History", PROXYING, KIND_SWITCH, AT(live_payloads),
     .help = "Keep the text of some events in memory, and show it on the live page."},

    {"otlp-endpoint", "Traces", PROXYING, KIND_TEXT, AT(otlp_endpoint), "URL",
     .help = "Send a span for each run to this OpenTelemetry collector, as protobuf to /v1/traces "
             "under the URL. The OTEL_EXPORTER_OTLP_* variables work too."},

    {"capture", "Captures", PROXYING | COMMAND_CHECK, KIND_TEXT, AT(capture_folder), "DIR",
     .help = "Save each exchange that had a warning, error or symptom, or that --record keeps, in "
             "this folder, payloads included, for check to replay."},
    {"capture-max-bytes", "Captures", PROXYING | COMMAND_CHECK, KIND_NUMBER, AT(capture_max_bytes), "N",
     .help = "The size of one capture. Of a longer response it has the start, and says so.",
     .default_number = 16 * MIB, .lowest = 4 * KIB, .highest = 1024 * MIB},
    {"capture-max-files", "Captures", PROXYING | COMMAND_CHECK, KIND_NUMBER, AT(capture_max_files), "N",
     .help = "Captures in the folder, those of earlier runs included. The oldest make room.",
     .default_number = 1000, .lowest = 1, .highest = 100000},
    {"capture-memory-bytes", "Captures", PROXYING, KIND_NUMBER, AT(capture_memory_bytes), "N",
     .help = "Memory for the copies of all open exchanges, and of those that wait to be written.",
     .default_number = 128 * MIB, .lowest = 4 * KIB, .highest = (size_t)64 * 1024 * MIB},

    {"scenarios", "Input", COMMAND_CHECK, KIND_LIST, AT(scenarios), "all|NAME|FILE",
     .help = "Hold these conversations with a URL, as a frontend would: all that are built in, "
             "some by name, or those in a file of your own. Repeatable. --timeout is then 120 "
             "by default."},
    {"entry", "Input", COMMAND_SHOW, KIND_NUMBER, AT(har_entry), "N",
     .help = "The entry of a HAR or DevTools export to show, counted from 0 as check does. The "
             "default is the last that is AG-UI.",
     .default_number = SIZE_MAX, .highest = INT64_MAX, .flag_only = true},

    {"report-findings", "Reports", PROXYING, KIND_NUMBER, AT(report_findings), "N",
     .help = "Findings of each severity that /report and the report files list. All are counted.",
     .default_number = 1000, .highest = 100000},

    {"max-validation-bytes", "Limits of validation", PROXYING, KIND_NUMBER, AT(max_validation_bytes), "N",
     .help = "Estimated memory for the validation of all exchanges together",
     .default_number = 192 * MIB, .lowest = 64 * KIB, .highest = (size_t)1024 * 1024 * MIB},
    {"max-backlog-bytes", "Limits of validation", PROXYING, KIND_NUMBER, AT(max_backlog_bytes), "N",
     .help = "Bytes of one exchange that may wait while a large event is judged",
     .default_number = 64 * MIB, .lowest = 1, .highest = (size_t)64 * 1024 * MIB},
};

static const char *const groups[] = {
    "General", "Relay", "Parts of the demo", "Mock agent", "Probe", "Rules", "Log", "History",
    "Traces", "Captures", "Input", "Reports", "Validation", "Limits of validation", NULL,
};
/* clang-format on */

static_assert(MAX_CORE_SETTINGS + COUNT_OF(rows) <= MAX_SETTINGS, "raise MAX_SETTINGS");

const struct setting_table PROGRAM_SETTINGS = {rows, COUNT_OF(rows), groups};
