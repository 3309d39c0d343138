/* The table of settings: the library's rows, and after them any that a program adds. */
#pragma once

#include "core/settings/settings.h"

/* Sets of commands, for the rows. */
enum {
    PROXYING = COMMAND_SERVE | COMMAND_DEMO,
    READING = COMMAND_CHECK | COMMAND_SHOW,
    VALIDATING = PROXYING | READING,
    GATING = COMMAND_SERVE | COMMAND_CHECK,
    EVERY_COMMAND = VALIDATING | COMMAND_RULES | COMMAND_HEALTH | COMMAND_REDACT | COMMAND_MOCK,
};

/* Each kind is stored in a member of the type named here. */
enum setting_kind {
    KIND_SWITCH,  /* bool; as a flag it needs no value */
    KIND_TEXT,    /* const char * */
    KIND_CHOICE,  /* const char *: one of the words of `placeholder`, which reads "a|b|c" */
    KIND_NUMBER,  /* size_t, from `lowest` to `highest` */
    KIND_SECONDS, /* agui_time, above 0 unless `may_be_zero` */
    KIND_ADDRESS, /* struct address */
    KIND_LIST,    /* struct text_list: repeatable, and split at commas */
    KIND_REPEATS, /* struct text_list: repeatable, each value whole */
};

enum setting_scope {
    SCOPE_PROCESS,
    SCOPE_AGENT,      /* a route can override it, but the global value needs a restart */
    SCOPE_VALIDATION, /* a route can override it, SIGHUP reloads it, and a capture records it */
};

struct setting {
    const char *name; /* the flag without its dashes, and the key in the file */
    const char *group;
    unsigned commands; /* of enum command */
    enum setting_kind kind;
    size_t offset; /* from the start of struct core_settings */
    const char *placeholder;
    const char *help;
    /* In place of `name`, for a flag that means something else to other commands. May be NULL. */
    const char *flag;

    const char *default_text; /* read like a value that was given; may be NULL */
    size_t default_number;    /* for KIND_NUMBER */
    size_t lowest;
    size_t highest;
    bool may_be_zero;
    bool flag_only; /* neither the environment nor the file can give it */
    enum setting_scope scope;
    /* Says what is wrong with a text or a list's item, or returns NULL. May be NULL. */
    const char *(*find_fault)(const char *text);

    /* How a row of SCOPE_VALIDATION reaches the validator: by at most one of these. */
    bool (*set_text)(agui_config *config, const char *text); /* a choice, or each item of a list */
    bool (*set_seconds)(agui_config *config, agui_time duration);
    bool (*set_severity)(agui_config *config, const char *rule_id, const char *severity);
    bool names_catalogs; /* see catalogs.h */
    bool is_limit;
    agui_limit limit;
};

static inline const char *setting_flag(const struct setting *setting) {
    return setting->flag ? setting->flag : setting->name;
}

static inline bool setting_is_list(const struct setting *setting) {
    return setting->kind == KIND_LIST || setting->kind == KIND_REPEATS;
}

/* The fault of an ID that has the right form. `check` lets it pass, as ag-ui-validate does. */
extern const char setting_fault_unknown_rule[];

const char *setting_find_rule_fault(const char *id);

struct setting_table {
    const struct setting *added_rows;
    size_t added_count;
    const char *const *groups; /* of all rows, in the order for people, and then NULL */
};

/* With no added rows. A row of the library has the same number in every table. */
extern const struct setting_table CORE_SETTINGS;

enum { MAX_CORE_SETTINGS = 32 + MAX_LIMITS };

size_t setting_count(const struct setting_table *table);
/* `row` is below setting_count(). */
struct setting setting_at(const struct setting_table *table, size_t row);
/* The same in the order for people, where the rows of a group stand together. */
struct setting setting_listed_at(const struct setting_table *table, size_t position);
/* setting_count() if there is no such row. */
size_t setting_find(const struct setting_table *table, const char *name, size_t name_size);
/* The same for one of the command's flags, without its dashes. */
size_t setting_find_flag(const struct setting_table *table, const char *flag, size_t flag_size,
                         enum command command);

/* Where the setting with this name came from. */
enum setting_source settings_source(const struct core_settings *settings, const char *name);

/* Whether a flag, a variable or the file gave it. */
static inline bool settings_given(const struct core_settings *settings, const char *name) {
    return settings_source(settings, name) != SOURCE_DEFAULT;
}

/* Returned by value, so that `.text` can be an argument of a call. */
struct setting_text {
    char text[96];
};

/* The name of the row's environment variable. */
struct setting_text setting_variable(const struct setting *setting);
