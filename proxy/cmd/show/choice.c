#include "proxy/cmd/show/choice.h"

#include "proxy/cmd/common/command.h"

#include <stdio.h>

/* The name of an export's exchange begins "entry N". */
static size_t entry_of(const char *origin) {
    return (size_t)strtoull(origin + strlen("entry "), NULL, 10);
}

static bool is_chosen(const struct choice *choice, const char *origin) {
    return choice->has_chosen && strcmp(choice->origin, origin ? origin : "") == 0;
}

static bool on_begin(void *user, const char *origin) {
    struct choice *choice = user;
    choice->has_only_exchange = !origin;
    if (origin && choice->entry_count++ < LISTED_ENTRIES) {
        choice->entries[choice->entry_count - 1] = entry_of(origin);
    }
    if (choice->entry != SIZE_MAX && (!origin || entry_of(origin) != choice->entry)) {
        return false;
    }
    choice->has_chosen = true;
    choice->gaps[0] = '\0';
    snprintf(choice->origin, sizeof choice->origin, "%s", origin ? origin : "");
    return true;
}

static void on_end(void *user, const char *origin, const agui_validator *validator) {
    struct choice *choice = user;
    if (is_chosen(choice, origin)) {
        choice->errors = agui_validator_summary(validator)->errors;
        choice->has_request = agui_validator_summary(validator)->asks_for_run;
        agui_string_free(choice->conversation);
        choice->conversation =
            agui_validator_conversation(validator, choice->format, choice->color);
    }
}

static void on_gap(void *user, const char *origin, const char *reason) {
    struct choice *choice = user;
    size_t used = strlen(choice->gaps);
    if (is_chosen(choice, origin)) {
        snprintf(choice->gaps + used, sizeof choice->gaps - used, "%s%s", used ? "; " : "", reason);
    }
}

void choice_init(struct choice *choice, size_t entry, agui_format format, bool color) {
    *choice = (struct choice){.viewer = {choice, on_begin, on_end, on_gap},
                              .entry = entry,
                              .format = format,
                              .color = color};
}

void choice_fini(struct choice *choice) {
    agui_string_free(choice->conversation);
}

struct entry_list {
    char text[LISTED_ENTRIES * sizeof ", 18446744073709551615" + sizeof " and more"];
};

static struct entry_list list_entries(const struct choice *choice) {
    struct entry_list list = {""};
    char *end = list.text;
    for (size_t i = 0; i < choice->entry_count && i < LISTED_ENTRIES; i++) {
        end += sprintf(end, "%s%zu", i ? ", " : "", choice->entries[i]);
    }
    sprintf(end, "%s", choice->entry_count > LISTED_ENTRIES ? " and more" : "");
    return list;
}

int choice_explain(const struct choice *choice, const char *file_name, bool was_given_request) {
    if (!choice->has_chosen && !choice->entry_count) {
        return command_fail("%s: %s", file_name,
                            choice->has_only_exchange
                                ? "this is no HAR export; leave out --entry"
                                : "no entry of this HAR export is an AG-UI exchange");
    }
    if (!choice->has_chosen) {
        return command_fail("%s: entry %zu is no AG-UI exchange; --entry takes %s", file_name,
                            choice->entry, list_entries(choice).text);
    }
    if (!choice->conversation) {
        return command_fail("%s: cannot show the conversation: %s", file_name,
                            choice->gaps[0] ? choice->gaps : "out of memory");
    }
    if (choice->entry == SIZE_MAX && choice->entry_count > 1) {
        command_warn("this is %s, the last of %zu AG-UI exchanges; --entry takes %s",
                     choice->origin, choice->entry_count, list_entries(choice).text);
    }
    if (choice->gaps[0]) {
        command_warn("%s", choice->gaps);
    }
    if (!choice->has_request && (was_given_request || !choice->has_only_exchange)) {
        command_warn("the request is missing or is no run's input, so the chat starts empty");
    }
    if (choice->errors && choice->format == AGUI_FORMAT_JSON) {
        command_warn("the exchange has errors, so the client may not have applied all of it; leave "
                     "out --json to see them");
    }
    return 0;
}
