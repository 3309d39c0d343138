#include "proxy/cmd/mock/files.h"

#include "core/command/file_list.h"
#include "core/host/paths.h"
#include "core/readers/forms.h"
#include "core/settings/overrides.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/mock/recorder.h"

#include <stdio.h>

struct loader {
    struct collection *collection;
    struct inspection *inspection;
    const char *path;
    size_t group;
    struct recorder recorder;
    bool has_exchange;
};

static void on_step(void *loader, const struct step *step) {
    recorder_take_step(&((struct loader *)loader)->recorder, step);
}

static void on_unframed(void *loader, struct slice json) {
    recorder_take_event(&((struct loader *)loader)->recorder, json);
}

static void on_finding(void *user, const agui_finding *finding, bool is_known) {
    (void)is_known;
    const struct loader *loader = user;
    if (loader->inspection->presentation.may_be_edited &&
        strcmp(finding->rule->id, "AGUI1501") == 0) {
        command_warn("%s: its lines end in CR, which is served too, and fails the official "
                     "client; if an editor or git did that, restore LF",
                     loader->path);
    }
}

/* The caller frees it. An origin is "entry 3 (POST /agent)", and the mock prints the path anyway.
 */
static char *name_of(const struct loader *loader, const char *origin) {
    struct slice rest = slice_of(origin ? origin : "");
    struct slice entry = slice_trim(slice_split(&rest, '('));
    char *name = NULL;
    int size =
        asprintf(&name, "%s%s%.*s", loader->path, origin ? ", " : "", (int)entry.size, entry.data);
    return size < 0 ? NULL : name;
}

static void on_end(void *user, const char *origin, const agui_validator *validator) {
    struct loader *loader = user;
    const struct presentation *presentation = &loader->inspection->presentation;
    struct saved_exchange recorded =
        recorder_finish(&loader->recorder, agui_validator_summary(validator), presentation->cut);
    recorded.name = name_of(loader, origin);
    recorded.order.group = loader->group;
    recorded.order.unix_us = presentation->started_unix_us;
    if (presentation->cut && recorded.name) {
        command_warn("%s: %s; the connection will drop there", recorded.name, presentation->cut);
    }
    int status = script_status(&recorded.script);
    bool has_exchange = status || recorded.method;
    loader->has_exchange |= has_exchange;
    /* The server answers preflights itself, and an upgrade has no body to play. */
    if (!has_exchange || question_is_preflight(&recorded.question) || status / 100 == 1) {
        saved_exchange_fini(&recorded);
    } else if (!collection_add(loader->collection, &recorded)) {
        inspection_fail(loader->inspection, "out of memory");
    }
}

static int load_file(struct collection *collection, const struct settings *settings,
                     const char *path, size_t group) {
    struct loader loader = {collection, .path = path, .group = group, .recorder = recorder_new()};
    struct inspection inspection = {
        .settings = &settings->core,
        .config = overrides_new_validation(&settings->core, NULL),
        .report = agui_report_new("", 0),
        .viewer = &(struct viewer){&loader, .on_end = on_end},
        .watcher = {&loader, .on_step = on_step, .on_unframed = on_unframed,
                    .on_finding = on_finding},
        .takes_any_status = true,
    };
    loader.inspection = &inspection;
    int status = 0;
    if (!inspection.config || !inspection.report) {
        status = command_fail(CANNOT_START);
    } else if (!forms_inspect(&inspection, path)) {
        status = command_fail("%s: %s", path, inspection.failure);
    } else if (!loader.has_exchange) {
        status = command_fail("%s: it has no events to serve", path);
    }
    recorder_fini(&loader.recorder);
    inspection_fini(&inspection);
    return status;
}

static bool are_neighbours(const char *path, const char *other) {
    size_t size = path_folder_size(path);
    return strncmp(path, other, size) == 0 && !strchr(other + size, '/');
}

int files_load(struct collection *collection, const struct settings *settings) {
    struct file_list list;
    int status = file_list_init(&list, &settings->core);
    /* Files that were named keep their order. A folder's are named by when each exchange ended. */
    for (size_t i = 0, group = 0; !status && i < list.paths.count; i++) {
        group +=
            !(list.has_folder && i && are_neighbours(list.paths.items[i], list.paths.items[i - 1]));
        status = load_file(collection, settings, list.paths.items[i], group);
    }
    file_list_fini(&list);
    return status || collection->count
               ? status
               : command_fail("these files have only preflights or upgrades, and nothing to serve");
}
