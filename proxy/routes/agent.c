#include "proxy/routes/agent.h"

#include "core/settings/overrides.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FAULT_BYTES = 300 };

static bool check_ca_file(const char *path, char fault[FAULT_BYTES]) {
    struct stat status;
    /* libcurl reads it again later, and opening a pipe would block. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        snprintf(fault, FAULT_BYTES, "%.200s is not a regular file", path);
        return false;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        snprintf(fault, FAULT_BYTES, "cannot read %.200s: %s", path, strerror(errno));
        return false;
    }
    bool has_certificate = false;
    for (char line[256]; !has_certificate && fgets(line, sizeof line, file);) {
        has_certificate = strstr(line, "-----BEGIN ") && strstr(line, "CERTIFICATE-----");
    }
    fclose(file);
    snprintf(fault, FAULT_BYTES, "%.200s holds no PEM certificate", path);
    return has_certificate;
}

/* Returns the name of the setting that is wrong, or NULL. */
static const char *find_bad_setting(const struct settings *settings, char fault[FAULT_BYTES]) {
    struct origin origin = {0};
    const char *url_fault = settings->upstream ? origin_init(&origin, settings->upstream) : NULL;
    origin_fini(&origin);
    if (url_fault) {
        snprintf(fault, FAULT_BYTES, "%s", url_fault);
        return "upstream";
    }
    const char *ca_file = settings->upstream_ca_file;
    return ca_file && !check_ca_file(ca_file, fault) ? "upstream-ca" : NULL;
}

bool agents_check_routes(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]) {
    for (size_t i = 0; i < settings->route_count; i++) {
        const struct settings *overrides = &settings->routes[i].overrides;
        char fault[FAULT_BYTES];
        const char *name = find_bad_setting(overrides, fault);
        if (name) {
            snprintf(error, SETTINGS_ERROR_BYTES, "%s in %.180s: %s", name,
                     overrides->core.config_file, fault);
            return false;
        }
    }
    return true;
}

bool agents_check_global(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]) {
    char fault[FAULT_BYTES];
    const char *name = find_bad_setting(settings, fault);
    if (name) {
        snprintf(error, SETTINGS_ERROR_BYTES, "--%s: %s", name, fault);
    }
    return !name;
}

/* libcurl keeps a CA file's certificates for a day. With the file's age in the key, a reload brings
 * in new ones. */
static char *new_connection_key(const struct agent *agent) {
    const char *ca_file = agent->origin.is_tls && agent->ca_file ? agent->ca_file : "";
    struct stat status = {0};
    stat(ca_file, &status);
    char *key = NULL;
    int size = asprintf(&key, "%s %lld.%ld %s", agent->origin.url, (long long)status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec, ca_file);
    return size < 0 ? NULL : key;
}

bool agent_init(struct agent *agent, const struct settings *global,
                const struct settings *overrides) {
    *agent = (struct agent){
        .ca_file = settings_pick("upstream-ca", global, overrides)->upstream_ca_file,
        .rewrites_host = settings_pick("rewrite-host", global, overrides)->rewrite_host,
    };
    if (origin_init(&agent->origin, settings_pick("upstream", global, overrides)->upstream)) {
        return false;
    }
    if (asprintf(&agent->name, "%s%s", agent->origin.url, agent->origin.path) < 0) {
        agent->name = NULL;
    }
    agent->connection_key = new_connection_key(agent);
    return agent->name && agent->connection_key;
}

void agent_fini(struct agent *agent) {
    origin_fini(&agent->origin);
    free(agent->name);
    free(agent->connection_key);
}
