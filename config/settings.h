/* The settings of every command. table.c has a row for each; flags, environment variables, keys of
 * the config file, --help and docs/settings.md all follow from that row. */
#pragma once

#include "core/base/slice.h"

#include <agui/validate.h>
#include <string.h>

/* Bits, so that a row can name several. */
enum command {
    COMMAND_SERVE = 1 << 0,
    COMMAND_DEMO = 1 << 1,
    COMMAND_CHECK = 1 << 2,
    COMMAND_RULES = 1 << 3,
    COMMAND_HEALTH = 1 << 4,
    COMMAND_SHOW = 1 << 5,
    COMMAND_REDACT = 1 << 6,
    COMMAND_MOCK = 1 << 7,
};

/* In rising order of precedence. */
enum setting_source { SOURCE_DEFAULT, SOURCE_FILE, SOURCE_ENVIRONMENT, SOURCE_FLAG };

enum { MAX_SETTINGS = 128, MAX_LIMITS = 32, SETTINGS_ERROR_BYTES = 512 };

struct text_list {
    const char **items;
    size_t count;
};

#define CATALOG_SETTING "a2ui-catalog"

enum { CATALOG_DIGEST_BYTES = sizeof "0123456789abcdef" };

/* An A2UI catalog that the core has accepted. All that it points to belongs to the settings. */
struct a2ui_catalog {
    const char *path;
    struct slice text;
    struct slice id;
    char digest[CATALOG_DIGEST_BYTES];
};

/* No two have the same id. A copy borrows the items. */
struct catalog_list {
    struct a2ui_catalog *items;
    size_t count;
};

struct address {
    char host[256]; /* a name or a number, without brackets; empty for every interface */
    uint16_t port;  /* 0 lets the system choose */
};

/* Text that has no default is NULL when not given. Strings live until settings_fini(). */
struct settings {
    const char *config_file;

    const char *upstream;
    const char *upstream_ca_file;
    bool rewrite_host;
    struct address listen;
    struct address admin;
    struct text_list admin_hosts;
    const char *admin_token_file;
    size_t workers;
    size_t max_connections;
    size_t max_head_bytes;
    agui_time connect_timeout;
    agui_time client_timeout;
    agui_time drain_timeout;

    bool demo_agent_only;
    struct address demo_callee;
    bool probe_readiness;
    bool print_markdown;

    const char *log_format;
    const char *log_level;
    size_t log_repeats;
    size_t log_queue_bytes;
    bool no_color;

    const char *history_file;
    const char *record;
    agui_time history_max_age;
    size_t history_max_bytes;
    size_t live_exchanges;
    size_t live_bytes;
    bool live_payloads;

    const char *capture_folder;
    size_t capture_max_bytes;
    size_t capture_max_files;
    size_t capture_memory_bytes;

    const char *otlp_endpoint;

    const char *mock_speed; /* unchecked */
    const char *mock_rule;

    const char *request_file;
    size_t har_entry;           /* SIZE_MAX for the last */
    struct text_list headers;   /* each "Name: value", unchecked: a fault must not quote it */
    agui_time timeout;          /* 0 for none */
    struct text_list scenarios; /* names, "all", or files of turns */
    bool print_json;
    bool print_sarif;
    bool print_junit;
    bool group;

    const char *json_file;
    const char *sarif_file;
    const char *junit_file;
    const char *baseline_file;
    const char *new_baseline_file;
    const char *fail_on;
    size_t max_warnings; /* SIZE_MAX for no limit */
    size_t report_findings;

    const char *profile;
    struct text_list rule_severities; /* each ID=SEVERITY */
    struct text_list rules_off;
    struct text_list features;
    struct text_list catalog_files;
    struct catalog_list catalogs; /* empty until catalog_files_read() */
    agui_time keepalive_window;
    const char *symptoms;
    agui_time stall_window;
    size_t remembered_threads;
    agui_time thread_lifetime;
    size_t max_validation_bytes;
    size_t max_backlog_bytes;
    size_t limits[MAX_LIMITS]; /* by agui_limit */

    struct named_route *routes;
    size_t route_count;

    enum command command;
    int argc; /* as given to settings_load(), which borrows the arguments */
    char **argv;
    struct text_list unknown_rules; /* what `check` was given for IDs that no rule has */
    struct text_list operands;      /* the arguments that are not flags */

    enum setting_source sources[MAX_SETTINGS]; /* by row */
    void **owned;                              /* all that settings_fini() frees */
    size_t owned_count;
    char error[SETTINGS_ERROR_BYTES];
};

/* A route of the config file. Its strings and lists belong to `overrides`. */
struct named_route {
    const char *name;
    struct text_list paths; /* patterns */
    bool is_off;
    struct settings overrides; /* only what the route itself sets */
};

static inline bool settings_record_is_on(const struct settings *settings) {
    return strcmp(settings->record, "off") != 0;
}

/* Frees the strings, lists and routes, and zeroes the rest. */
void settings_fini(struct settings *settings);

/* The rest is for the files that fill the settings. Each sets `error` when it fails. */

/* Always returns false. */
__attribute__((format(printf, 2, 3))) bool settings_fail(struct settings *settings,
                                                         const char *format, ...);
/* These return memory that lasts until settings_fini(), or NULL. The array is zeroed. */
void *settings_new_array(struct settings *settings, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) const char *settings_new_text(struct settings *settings,
                                                                    const char *format, ...);
/* Adds a borrowed string to a list that lasts as long as the settings. */
bool settings_append(struct settings *settings, struct text_list *list, const char *text);
