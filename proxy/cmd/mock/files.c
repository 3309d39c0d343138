#include "proxy/cmd/mock/files.h"

#include "config/overrides.h"
#include "config/read_file.h"
#include "core/base/iso8601.h"
#include "core/json/scan.h"
#include "core/transcript/capture.h"
#include "proxy/cmd/check/forms.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/file_list.h"
#include "proxy/cmd/mock/recorder.h"

#include <errno.h>
#include <sys/stat.h>

struct loader {
    struct collection *collection;
    struct inspection *inspection;
    const char *path;
    size_t group;
    struct recorder recorder;
    bool has_exchange;
};

/* What a capture says, and its steps do not. */
struct capture_facts {
    int64_t unix_us; /* when the request came, or 0 */
    bool is_cut;
};

/* A pipe cannot be read twice, and gives no facts. */
static struct capture_facts peek_at_capture(const char *path) {
    struct capture_facts facts = {0};
    struct stat status;
    struct buffer text = buffer_with_limit(CAPTURE_MAX_BYTES);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && read_file(path, &text) == 0) {
        struct jvalue file = scan_json(buffer_slice(&text), SCAN_MAX_DEPTH).value;
        struct jvalue cut = jvalue_get(jvalue_get(file, "response"), "cut");
        facts.is_cut = cut.kind == J_BOOLEAN && !jvalue_is_false(cut);
        iso8601_read(JVALUE_PREFIX(jvalue_get(jvalue_get(file, "exchange"), "time")),
                     &facts.unix_us);
    }
    buffer_fini(&text);
    return facts;
}

static void on_step(void *loader, const struct step *step) {
    recorder_take_step(&((struct loader *)loader)->recorder, step);
}

static void on_event(void *loader, struct slice json, agui_time time) {
    recorder_take_event(&((struct loader *)loader)->recorder, json, time);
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

static bool on_begin(void *loader, const char *origin) {
    (void)loader;
    (void)origin;
    return false;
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
    bool is_capture = !origin && loader->recorder.exchange.method;
    struct capture_facts facts =
        is_capture ? peek_at_capture(loader->path) : (struct capture_facts){0};
    if (facts.is_cut) {
        command_warn("%s: the capture has only the start of the response; the connection will "
                     "drop there",
                     loader->path);
    }
    struct saved_exchange recorded =
        recorder_finish(&loader->recorder, agui_validator_summary(validator), facts.is_cut);
    recorded.name = name_of(loader, origin);
    recorded.order.group = loader->group;
    recorded.order.unix_us = facts.unix_us;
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

/* After an export's entry has ended as abandoned, a gap means that the export lacks the rest. */
static void on_gap(void *user, const char *origin, const char *reason) {
    struct loader *loader = user;
    struct collection *collection = loader->collection;
    if (!origin || loader->inspection->validator || !collection->count) {
        return;
    }
    struct saved_exchange *last = &collection->items[collection->count - 1];
    char *name = name_of(loader, origin);
    if (name && strcmp(name, last->name) == 0 &&
        script_ending(&last->script) == AGUI_ENDING_ABANDONED) {
        command_warn("%s: %s; the connection will drop there", name, reason);
        script_break_off(&last->script);
    }
    free(name);
}

static int load_file(struct collection *collection, const struct settings *settings,
                     const char *path, size_t group) {
    struct loader loader = {collection, .path = path, .group = group, .recorder = recorder_new()};
    struct inspection inspection = {
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new("", 0),
        .progress = {.due_at = INT64_MAX}, /* it would speak of checking */
        .viewer = &(struct viewer){&loader, on_begin, on_end, on_gap},
        .watcher = {&loader, .on_step = on_step, .on_event = on_event, .on_finding = on_finding},
        .takes_any_status = true,
    };
    loader.inspection = &inspection;
    int status = 0;
    if (!inspection.config || !inspection.report) {
        status = command_fail("cannot start: %s", strerror(errno));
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
    const char *slash = strrchr(path, '/');
    size_t size = slash ? (size_t)(slash + 1 - path) : 0;
    return strncmp(path, other, size) == 0 && !strchr(other + size, '/');
}

int files_load(struct collection *collection, const struct settings *settings) {
    struct file_list list;
    int status = file_list_init(&list, settings);
    /* Files that were named keep their order. A folder's are named by when each exchange ended. */
    for (size_t i = 0, group = 0; !status && i < list.count; i++) {
        group += !(list.has_folder && i && are_neighbours(list.paths[i], list.paths[i - 1]));
        status = load_file(collection, settings, list.paths[i], group);
    }
    file_list_fini(&list);
    return status || collection->count
               ? status
               : command_fail("these files have only preflights or upgrades, and nothing to serve");
}
