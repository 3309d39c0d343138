#include "core/readers/inspection.h"

#include "core/base/time_units.h"
#include "core/host/messages.h"
#include "core/settings/overrides.h"
#include "core/transcript/capture.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 1200 };

void inspection_fini(struct inspection *inspection) {
    agui_validator_free(inspection->validator);
    agui_report_free(inspection->report);
    agui_baseline_free(inspection->baseline);
    agui_config_free(inspection->config);
    buffer_fini(&inspection->request);
}

agui_threads *inspection_new_threads(const struct inspection *inspection) {
    const struct core_settings *settings = inspection->settings;
    unsigned char key[16];
    return settings->host->random(settings->host->user, key, sizeof key)
               ? agui_threads_new(settings->remembered_threads, settings->thread_lifetime, key)
               : NULL;
}

bool inspection_fail(struct inspection *inspection, const char *format, ...) {
    if (!inspection->failure[0]) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(inspection->failure, sizeof inspection->failure, format, arguments);
        va_end(arguments);
    }
    return false;
}

/* For two rules we know of a cause that the validator cannot see. */
static const char *explain(const struct inspection *inspection, const agui_finding *finding,
                           char message[MESSAGE_BYTES]) {
    const char *id = finding->rule->id;
    if (inspection->presentation.may_be_edited && strcmp(id, "AGUI1501") == 0) {
        snprintf(message, MESSAGE_BYTES,
                 "%s (if an editor or git gave this file its line endings, restore LF or pass "
                 "--off %s)",
                 finding->message, id);
        return message;
    }
    if (inspection->presentation.has_timed_out && strcmp(id, "AGUI508") == 0) {
        snprintf(message, MESSAGE_BYTES,
                 "the response was still open when the --timeout of %g s ran out",
                 (double)inspection->settings->timeout / SECOND);
        return message;
    }
    return finding->message;
}

static void print_finding(struct inspection *inspection, const agui_finding *finding) {
    char *text = agui_validator_render_finding(inspection->validator, finding, inspection->file,
                                               inspection->presentation.origin, AGUI_FORMAT_TEXT,
                                               inspection->color);
    host_print(inspection->settings->host, text ? text : "(no memory to print a finding)\n");
    inspection->has_printed = true;
    agui_string_free(text);
}

static void on_finding(void *user, const agui_finding *found) {
    struct inspection *inspection = user;
    const struct presentation *presentation = &inspection->presentation;
    const struct watcher *watcher = &inspection->watcher;
    if (watcher->hides_finding && watcher->hides_finding(watcher->user, found)) {
        return;
    }
    char message[MESSAGE_BYTES];
    agui_finding finding = *found;
    finding.message = explain(inspection, found, message);
    if (presentation->has_fixed_line) {
        finding.line = presentation->lines_before;
    } else if (finding.line) {
        finding.line += presentation->lines_before;
    }
    agui_report_add_current(inspection->report, inspection->validator, &finding,
                            presentation->origin);
    if (watcher->on_finding) {
        watcher->on_finding(watcher->user, &finding,
                            agui_validator_knows_finding(inspection->validator));
    }
    if (inspection->format == AGUI_FORMAT_TEXT && !inspection->viewer) {
        print_finding(inspection, &finding);
    }
}

static void on_event(void *user, size_t type, agui_time time) {
    const struct inspection *inspection = user;
    (void)time;
    if (inspection->watcher.on_payload) {
        struct slice json = {0};
        json.data = agui_validator_payload(inspection->validator, &json.size);
        inspection->watcher.on_payload(inspection->watcher.user, agui_event_type_name(type), json);
    }
}

/* Nobody reads a machine's format while the job passes, so say it beside that too. */
static void warn_unchecked(struct inspection *inspection, const char *reason) {
    const char *origin = inspection->presentation.origin;
    if (inspection->viewer && inspection->viewer->on_gap) {
        inspection->viewer->on_gap(inspection->viewer->user, origin, reason);
    } else if (!inspection->viewer && inspection->format != AGUI_FORMAT_TEXT &&
               inspection->format != AGUI_FORMAT_GROUPED) {
        const char *file = inspection->file;
        host_warn(inspection->settings->host, "not fully checked: %s%s%s%s%s", file ? file : "",
                  file ? ": " : "", origin ? origin : "", origin ? ": " : "", reason);
    }
}

static void on_skip(void *user, size_t reason, const char *detail) {
    struct inspection *inspection = user;
    (void)reason;
    snprintf(inspection->last_skip, sizeof inspection->last_skip, "%s", detail);
    warn_unchecked(inspection, detail);
}

void inspection_note_unchecked(struct inspection *inspection, const char *reason) {
    agui_report_add_unchecked(inspection->report, reason, inspection->presentation.origin);
    warn_unchecked(inspection, reason);
}

bool inspection_begin_file(struct inspection *inspection, const char *path) {
    agui_validator_free(inspection->validator);
    agui_config_free(inspection->config);
    inspection->validator = NULL;
    inspection->config = overrides_new_validation(inspection->settings, NULL);
    inspection->presentation = (struct presentation){0};
    inspection->failure[0] = inspection->last_skip[0] = '\0';
    inspection->file = path;
    agui_report_begin_file(inspection->report, path);
    return inspection->config || inspection_fail(inspection, "out of memory");
}

/* A capture has the route's label, which may also be a path, or the one for all the rest. */
static bool is_route_name(const char *label) {
    return label && label[0] != '/' && strcmp(label, OTHER_ROUTE) != 0 && strcmp(label, "-") != 0;
}

static void name_route(const struct inspection *inspection, const char *target) {
    struct route_names routes = inspection->routes;
    char *path = routes.find && target ? strndup(target, strcspn(target, "?")) : NULL;
    const char *name = path ? routes.find(routes.user, *path ? path : "/") : NULL;
    if (name) {
        agui_validator_name_route(inspection->validator, name);
    }
    free(path);
}

bool inspection_begin(struct inspection *inspection, agui_source source,
                      struct presentation presentation) {
    static const agui_callbacks callbacks = {on_finding, on_event, on_skip};
    inspection->presentation = presentation;
    inspection->validator = agui_validator_new(inspection->config, source, &callbacks, inspection);
    if (!inspection->validator) {
        return inspection_fail(inspection, "out of memory");
    }
    agui_validator_use_baseline(inspection->validator, inspection->baseline);
    if (is_route_name(presentation.route)) {
        agui_validator_name_route(inspection->validator, presentation.route);
    }
    const struct viewer *viewer = inspection->viewer;
    /* The entries of a HAR export that are no runs, such as preflights, come as mere traffic. */
    bool is_run = !presentation.origin || source != AGUI_SOURCE_TRAFFIC;
    if (viewer && viewer->on_begin && is_run &&
        viewer->on_begin(viewer->user, presentation.origin)) {
        agui_validator_keep_conversation(inspection->validator);
    }
    return true;
}

bool inspection_begin_recording(struct inspection *inspection, struct presentation presentation) {
    if (!inspection_begin(inspection, AGUI_SOURCE_RECORDING, presentation)) {
        return false;
    }
    const struct buffer *request = &inspection->request;
    if (request->size) {
        inspection_take(inspection,
                        &(struct step){STEP_REQUEST_BODY, .bytes = buffer_slice(request)});
        inspection_take(inspection, &(struct step){.kind = STEP_REQUEST_END});
    }
    return true;
}

void inspection_take(struct inspection *inspection, const struct step *step) {
    if (inspection->watcher.on_step) {
        inspection->watcher.on_step(inspection->watcher.user, step);
    }
    if (step->kind == STEP_REQUEST_HEAD) {
        name_route(inspection, step->target);
    }
    step_judge(step, inspection->validator);
}

void inspection_take_event(struct inspection *inspection, struct slice json, int64_t line) {
    if (inspection->watcher.on_unframed) {
        inspection->watcher.on_unframed(inspection->watcher.user, json);
    }
    agui_validator_feed_event(inspection->validator, json.data, json.size, line);
}

bool inspection_end(struct inspection *inspection, agui_ending ending, agui_time now) {
    agui_validator *validator = inspection->validator;
    inspection_take(inspection, &(struct step){STEP_END, now, .ending = ending});
    agui_report_add_validator(inspection->report, validator, inspection->presentation.origin);
    const agui_summary *summary = agui_validator_summary(validator);
    bool is_judged = summary->validated;
    inspection->progress.events += summary->events;
    /* Under the 0.x profile, no rule objects to an empty stream. */
    if (is_judged && ending != AGUI_ENDING_ABANDONED && !summary->events && !summary->errors &&
        !summary->replay) {
        inspection_note_unchecked(inspection, "there are no events to check");
    }
    if (inspection->viewer) {
        inspection->viewer->on_end(inspection->viewer->user, inspection->presentation.origin,
                                   validator);
    }
    agui_validator_free(validator);
    inspection->validator = NULL;
    return is_judged;
}

bool inspection_end_target(struct inspection *inspection, agui_ending ending, agui_time now) {
    if (inspection->failure[0]) {
        return false;
    }
    return inspection_end(inspection, ending, now) ||
           inspection_fail(inspection, "cannot be checked: %s", inspection->last_skip);
}

void inspection_pause(struct inspection *inspection) {
    const agui_host *host = inspection->settings->host;
    const agui_validator *validator = inspection->validator;
    host->flush(host->user);
    if (inspection->on_progress) {
        struct progress progress = inspection->progress;
        progress.events += validator ? agui_validator_summary(validator)->events : 0;
        inspection->on_progress(progress);
    }
}
