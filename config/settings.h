/* The settings of every command: the library's, and the program's own. Each has one row, and flags,
 * environment variables, keys of the config file, --help and docs/settings.md all follow from it.
 */
#pragma once

#include "core/settings/settings.h"

/* Text that has no default is NULL when not given. Strings live until settings_fini(). */
struct settings {
    struct core_settings core; /* first, so that one offset finds a member from either struct */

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

    size_t har_entry;           /* SIZE_MAX for the last */
    struct text_list scenarios; /* names, "all", or files of turns */
    size_t report_findings;
    size_t max_validation_bytes;
    size_t max_backlog_bytes;

    struct named_route *routes;
    size_t route_count;

    int argc; /* as given to settings_load(), which borrows the arguments */
    char **argv;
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

/* `core` must be that of a struct settings. */
static inline const struct settings *settings_around(const struct core_settings *core) {
    return (const struct settings *)core;
}

/* What the library takes for `settings`, which may be NULL. */
static inline const struct core_settings *settings_core(const struct settings *settings) {
    return settings ? &settings->core : NULL;
}

/* As overrides_pick(). */
const struct settings *settings_pick(const char *name, const struct settings *base,
                                     const struct settings *overrides);

/* Frees the strings, lists and routes, and zeroes the rest. */
void settings_fini(struct settings *settings);
