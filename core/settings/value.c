#include "core/settings/value.h"

#include "core/base/slice.h"
#include "core/settings/table.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"

enum { FAULT_BYTES = 160, MAX_SECONDS = 365 * 24 * 3600 };

/* A value on its way into `member`. A parser that fails says why in `fault`. */
struct value {
    struct core_settings *settings;
    struct setting setting;
    void *member;
    const char *text;
    char fault[FAULT_BYTES];
};

static bool reject(struct value *value, const char *fault) {
    snprintf(value->fault, sizeof value->fault, "%s", fault);
    return false;
}

/* Replaces the value's text by a checked copy of `text` that the settings own. */
static bool keep(struct value *value, struct slice text) {
    const char *copy = settings_new_text(value->settings, "%.*s", (int)text.size, text.data);
    if (!copy) {
        return reject(value, "does not fit in memory");
    }
    value->text = copy;
    const char *fault = value->setting.find_fault ? value->setting.find_fault(copy) : NULL;
    if (fault == setting_fault_unknown_rule && value->settings->command == COMMAND_CHECK) {
        return settings_append(value->settings, &value->settings->unknown_rules, copy) ||
               reject(value, "does not fit in memory");
    }
    return !fault || reject(value, fault);
}

static bool is_one_of(const char *text, const char *words) {
    for (struct slice rest = slice_of(words); rest.data;) {
        if (slice_is(slice_split(&rest, '|'), text)) {
            return true;
        }
    }
    return false;
}

static bool parse_switch(struct value *value) {
    bool on = is_one_of(value->text, "true|1|yes|on");
    *(bool *)value->member = on;
    return on || is_one_of(value->text, "false|0|no|off") || reject(value, "is not true or false");
}

static bool parse_text(struct value *value) {
    if (!keep(value, slice_of(value->text))) {
        return false;
    }
    *(const char **)value->member = value->text;
    return *value->text || reject(value, "is empty");
}

static bool parse_choice(struct value *value) {
    if (!is_one_of(value->text, value->setting.placeholder)) {
        snprintf(value->fault, sizeof value->fault, "is not one of %s", value->setting.placeholder);
        return false;
    }
    return parse_text(value);
}

/* 0 for a suffix that is no unit. */
static size_t unit_size(const char *suffix) {
    static const char *const units[] = {"", "K|KiB", "M|MiB", "G|GiB"};
    for (size_t power = 0; power < COUNT_OF(units); power++) {
        if (is_one_of(suffix, units[power])) {
            return (size_t)1 << (10 * power);
        }
    }
    return 0;
}

static bool parse_number(struct value *value) {
    size_t digits = strspn(value->text, DIGITS);
    errno = 0;
    unsigned long long count = strtoull(value->text, NULL, 10);
    size_t unit = unit_size(value->text + digits);
    if (!digits || errno || !unit || count > value->setting.highest / unit ||
        count * unit < value->setting.lowest) {
        snprintf(value->fault, sizeof value->fault, "is not a whole number from %zu to %zu",
                 value->setting.lowest, value->setting.highest);
        return false;
    }
    *(size_t *)value->member = count * unit;
    return true;
}

static bool parse_seconds(struct value *value) {
    char *end = NULL;
    double seconds = strtod(value->text, &end);
    double lowest = value->setting.may_be_zero ? 0 : 0.001;
    if (end == value->text || *end || !(seconds >= lowest && seconds <= MAX_SECONDS)) {
        snprintf(value->fault, sizeof value->fault, "is not a number of seconds from %g to %d",
                 lowest, MAX_SECONDS);
        return false;
    }
    *(agui_time *)value->member = (agui_time)(seconds * 1e6);
    return true;
}

static bool parse_address(struct value *value) {
    static const char form[] = "is not HOST:PORT, such as 127.0.0.1:8080, [::1]:8080 or :8080";
    struct address *address = value->member;
    const char *colon = strrchr(value->text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)]) {
        return reject(value, form);
    }
    struct slice host = slice_between(value->text, colon);
    if (slice_starts_with(host, SLICE("[")) && slice_ends_with(host, SLICE("]"))) {
        host = slice_between(host.data + 1, colon - 1);
    } else if (memchr(host.data, ':', host.size)) {
        return reject(value, form);
    }
    unsigned long port = strtoul(colon + 1, NULL, 10);
    if (port > UINT16_MAX) {
        return reject(value, "has a port above 65535");
    }
    if (host.size >= sizeof address->host) {
        return reject(value, "has too long a host");
    }
    snprintf(address->host, sizeof address->host, "%.*s", (int)host.size, host.data);
    address->port = (uint16_t)port;
    return true;
}

static bool add_item(struct value *value, struct slice item) {
    return keep(value, item) && (settings_append(value->settings, value->member, value->text) ||
                                 reject(value, "does not fit in memory"));
}

static bool parse_list(struct value *value) {
    for (struct slice rest = slice_of(value->text); rest.data;) {
        struct slice item = slice_trim(slice_split(&rest, ','));
        if (item.size && !add_item(value, item)) {
            return false;
        }
    }
    return true;
}

static bool parse_repeat(struct value *value) {
    return add_item(value, slice_of(value->text));
}

bool setting_store(struct core_settings *settings, size_t row, const char *text,
                   enum setting_source source, const char *origin) {
    static bool (*const parsers[])(struct value *) = {
        [KIND_SWITCH] = parse_switch,   [KIND_TEXT] = parse_text,
        [KIND_CHOICE] = parse_choice,   [KIND_NUMBER] = parse_number,
        [KIND_SECONDS] = parse_seconds, [KIND_ADDRESS] = parse_address,
        [KIND_LIST] = parse_list,       [KIND_REPEATS] = parse_repeat,
    };
    struct value value = {
        .settings = settings, .setting = setting_at(settings->table, row), .text = text};
    value.member = (char *)settings + value.setting.offset;
    settings->sources[row] = source;
    return parsers[value.setting.kind](&value) ||
           settings_fail(settings, "%s: \"%.200s\" %s", origin, value.text, value.fault);
}

/* For the rows of every command, since one command may run another. */
bool settings_fill_defaults(struct core_settings *settings) {
    for (size_t row = 0; row < setting_count(settings->table); row++) {
        struct setting setting = setting_at(settings->table, row);
        if (settings->sources[row] != SOURCE_DEFAULT) {
            continue;
        }
        if (setting.kind == KIND_NUMBER) {
            memcpy((char *)settings + setting.offset, &setting.default_number, sizeof(size_t));
        } else if (setting.default_text && !setting_store(settings, row, setting.default_text,
                                                          SOURCE_DEFAULT, setting.name)) {
            return false;
        }
    }
    return true;
}
