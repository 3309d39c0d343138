#include "core/host/replace_file.h"

#include "core/host/paths.h"
#include "core/host/read_file.h"
#include "core/host/uuid.h"

#include <stdio.h>

#define DRAFT_NAME ".agui-proxy-"

struct draft {
    char path[PATH_BYTES + sizeof DRAFT_NAME UUID_FORM]; /* hidden, in the target's folder */
    char target[PATH_BYTES];
};

static void name_draft(const agui_host *host, struct draft *draft, const char *path) {
    if (!host->resolve(host->user, path, draft->target, sizeof draft->target)) {
        snprintf(draft->target, sizeof draft->target, "%s", path);
    }
    snprintf(draft->path, sizeof draft->path, "%.*s" DRAFT_NAME "%s",
             (int)path_folder_size(draft->target), draft->target, uuid_random(host).text);
}

static bool is_replaced(agui_file_info old) {
    return old.kind == AGUI_FILE_MISSING || old.kind == AGUI_FILE_REGULAR;
}

bool can_replace_file(const agui_host *host, const char *path, struct cause *cause) {
    struct draft draft;
    name_draft(host, &draft, path);
    if (!is_replaced(describe_file(host, path)) ||
        (host->create(host->user, draft.path, "", 0, 0) && host->remove(host->user, draft.path))) {
        return true;
    }
    *cause = host_cause(host);
    return false;
}

bool replace_file(const agui_host *host, const char *path, const char *text, struct cause *cause) {
    agui_file_info old = describe_file(host, path);
    struct draft draft;
    name_draft(host, &draft, path);
    if (is_replaced(old)
            ? host->create(host->user, draft.path, text, strlen(text), old.permissions) &&
                  host->rename(host->user, draft.path, draft.target)
            : host->write(host->user, path, text, strlen(text))) {
        return true;
    }
    *cause = host_cause(host);
    host->remove(host->user, draft.path);
    return false;
}
