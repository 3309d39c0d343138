#include "proxy/admin/host.h"

#include "core/base/slice.h"

#include <arpa/inet.h>
#include <stdio.h>

static bool is_address(int family, struct slice text) {
    char terminated[INET6_ADDRSTRLEN];
    struct in6_addr address;
    int size = snprintf(terminated, sizeof terminated, "%.*s", (int)text.size, text.data);
    return (size_t)size < sizeof terminated && inet_pton(family, terminated, &address) == 1;
}

static struct slice without_port(const char *header) {
    const char *colon = strrchr(header, ':');
    bool has_port = colon && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    return has_port ? slice_between(header, colon) : slice_of(header);
}

bool host_is_trusted(const char *header, const struct settings *settings) {
    struct slice host = header ? without_port(header) : NO_SLICE;
    if (!host.size) {
        return false;
    }
    if (host.data[0] == '[' && slice_ends_with(host, SLICE("]"))) {
        return is_address(AF_INET6, (struct slice){host.data + 1, host.size - 2});
    }
    for (size_t i = 0; i < settings->admin_hosts.count; i++) {
        if (slice_is_nocase(host, settings->admin_hosts.items[i])) {
            return true;
        }
    }
    return is_address(AF_INET, host) || slice_is_nocase(host, "localhost") ||
           slice_is_nocase(host, settings->admin.host);
}
