/* The settings that the library acts on: those of validation, of reading a target and of reports.
 * table.c has a row for each. The program adds its own, in config/. */
#pragma once

#include "core/base/slice.h"

#include <agui/validate.h>
#include <string.h>

/* Bits, so that a row can name several. The command agui-validate is COMMAND_CHECK. */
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

/* Text that has no default is NULL when not given. Strings live until core_settings_fini(). */
struct core_settings {
    const agui_host *host;             /* borrowed */
    const struct setting_table *table; /* static */
    enum command command;

    bool no_color;
    const char *request_file;
    struct text_list headers; /* each "Name: value", unchecked: a fault must not quote it */
    agui_time timeout;        /* 0 for none */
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
    size_t limits[MAX_LIMITS]; /* by agui_limit */

    const char *config_file;        /* where values of SOURCE_FILE stand */
    struct text_list other_inputs;  /* files that it names elsewhere, which no output may replace */
    struct text_list unknown_rules; /* what `check` was given for IDs that no rule has */
    struct text_list operands;      /* the arguments that are not flags */

    enum setting_source sources[MAX_SETTINGS]; /* by row */
    void **owned;                              /* all that core_settings_fini() frees */
    size_t owned_count;
    char error[SETTINGS_ERROR_BYTES];
};

/* Frees the strings and lists. */
void core_settings_fini(struct core_settings *settings);

/* The rest is for the files that fill the settings. Each sets `error` when it fails. */

/* Always returns false. */
__attribute__((format(printf, 2, 3))) bool settings_fail(struct core_settings *settings,
                                                         const char *format, ...);
/* These return memory that lasts until core_settings_fini(), or NULL. The array is zeroed. */
void *settings_new_array(struct core_settings *settings, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) const char *settings_new_text(struct core_settings *settings,
                                                                    const char *format, ...);
/* Adds a borrowed string to a list that lasts as long as the settings. */
bool settings_append(struct core_settings *settings, struct text_list *list, const char *text);
