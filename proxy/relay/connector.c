#include "proxy/relay/connector.h"

#include "proxy/system/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Up to 8.14, libcurl searches its cache of connections on each read and write. So TLS links are
 * spread over small caches, each in a share, which also holds their session to resume. Separate
 * multi handles would do too, but each of those parses the CA file for itself. */
enum { LINKS_PER_GROUP = 64 };

/* A DNS lookup cannot be cancelled: one whose request has ended keeps a thread and a descriptor
 * until the resolver gives up. So once many were abandoned, only one a second may begin, until the
 * agent's address is known again. */
enum { MAX_ABANDONED_LOOKUPS = 64 };

struct link_group {
    CURLSH *share;
    size_t links;
    TAILQ_ENTRY(link_group) entry;
};

struct connector {
    struct multi *multi;
    char *url;
    char *ca_file;
    bool is_tls;
    agui_time timeout;
    size_t abandoned_lookups; /* since the last answer */
    agui_time last_lookup_at;
    TAILQ_HEAD(, link_group) open_groups; /* those with room */
    int socket_to_keep;                   /* libcurl may not close this one; else -1 */
    struct link *idle_link;               /* without TLS, for the next connection; or NULL */
};

struct connector *connector_new(struct tasks *tasks, const struct agent *agent, agui_time timeout) {
    struct connector *connector = malloc(sizeof *connector);
    if (!connector) {
        return NULL;
    }
    *connector = (struct connector){
        .multi = multi_new(tasks, !agent->origin.is_tls),
        .url = strdup(agent->origin.url),
        .ca_file = agent->ca_file ? strdup(agent->ca_file) : NULL,
        .is_tls = agent->origin.is_tls,
        .timeout = timeout,
        .socket_to_keep = -1,
    };
    TAILQ_INIT(&connector->open_groups);
    if (!connector->multi || !connector->url || (agent->ca_file && !connector->ca_file)) {
        connector_free(connector);
        return NULL;
    }
    return connector;
}

static void group_free(struct connector *connector, struct link_group *group) {
    TAILQ_REMOVE(&connector->open_groups, group, entry);
    curl_share_cleanup(group->share);
    free(group);
}

void connector_free(struct connector *connector) {
    if (connector->idle_link) {
        curl_easy_cleanup(connector->idle_link->job.easy);
        free(connector->idle_link);
    }
    multi_free(connector->multi);
    /* Only the last group is kept when it is empty. */
    if (!TAILQ_EMPTY(&connector->open_groups)) {
        group_free(connector, TAILQ_FIRST(&connector->open_groups));
    }
    free(connector->url);
    free(connector->ca_file);
    free(connector);
}

static struct link_group *group_new(struct connector *connector) {
    struct link_group *group = calloc(1, sizeof *group);
    if (!group) {
        return NULL;
    }
    TAILQ_INSERT_TAIL(&connector->open_groups, group, entry);
    CURLSH *share = group->share = curl_share_init();
    if (!share || curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT) != CURLSHE_OK ||
        curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION) != CURLSHE_OK) {
        group_free(connector, group);
        return NULL;
    }
    return group;
}

static bool join_group(struct link *link) {
    struct connector *connector = link->connector;
    struct link_group *group = TAILQ_FIRST(&connector->open_groups);
    group = link->group = group ? group : group_new(connector);
    if (group && ++group->links == LINKS_PER_GROUP) {
        TAILQ_REMOVE(&connector->open_groups, group, entry);
    }
    return group && curl_easy_setopt(link->job.easy, CURLOPT_SHARE, group->share) == CURLE_OK;
}

static void leave_group(struct connector *connector, struct link_group *group) {
    if (group->links-- == LINKS_PER_GROUP) {
        TAILQ_INSERT_TAIL(&connector->open_groups, group, entry);
    }
    struct link_group *first = TAILQ_FIRST(&connector->open_groups);
    if (first != group && first->links == 0) {
        group_free(connector, first);
    }
    bool is_only_one = TAILQ_FIRST(&connector->open_groups) == group && !TAILQ_NEXT(group, entry);
    if (group->links == 0 && !is_only_one) {
        group_free(connector, group);
    }
}

/* Called only if libcurl has no address in its cache. */
static int on_lookup_wanted(void *resolver, void *reserved, void *user) {
    (void)resolver, (void)reserved;
    struct link *link = user;
    struct connector *connector = link->connector;
    agui_time now = clock_now();
    link->is_looking_up = connector->abandoned_lookups < MAX_ABANDONED_LOOKUPS ||
                          now - connector->last_lookup_at >= SECOND;
    if (link->is_looking_up) {
        connector->last_lookup_at = now;
    }
    link->was_lookup_refused = !link->is_looking_up;
    return link->was_lookup_refused;
}

/* libcurl would not tell that it ran out of descriptors. */
static curl_socket_t on_socket_wanted(void *user, curlsocktype purpose, struct curl_sockaddr *to) {
    (void)purpose;
    struct link *link = user;
    link->is_looking_up = false;
    link->connector->abandoned_lookups = 0;
    curl_socket_t opened = socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    link->socket_error = opened == CURL_SOCKET_BAD ? errno : 0;
    return opened;
}

static int on_socket_unwanted(void *user, curl_socket_t socket) {
    struct connector *connector = user;
    if (socket != connector->socket_to_keep) {
        return close(socket);
    }
    connector->socket_to_keep = -1;
    return 0;
}

static bool set_options(struct link *link) {
    struct connector *connector = link->connector;
    CURL *easy = link->job.easy;
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1); /* for ALPN */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)(connector->timeout / MILLISECOND));
    /* Finds an agent that vanished, and keeps a quiet stream's place in a NAT table. */
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    /* Otherwise dropping a link waits for its DNS lookup. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 1024L); /* the least; it goes unused */
    /* With a CA folder set, libcurl parses the CA file again for each connection. */
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, link->error);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, on_lookup_wanted);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, link);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_socket_wanted);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, link);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_socket_unwanted);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, connector);
    const char *ca_file = connector->ca_file;
    return curl_easy_setopt(easy, CURLOPT_URL, connector->url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK &&
           (!ca_file || curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) == CURLE_OK);
}

struct link *link_new(struct connector *connector, struct task *owner) {
    bool is_reused = connector->idle_link != NULL;
    struct link *link = is_reused ? connector->idle_link : malloc(sizeof *link);
    if (!link) {
        return NULL;
    }
    connector->idle_link = NULL;
    CURL *easy = is_reused ? link->job.easy : curl_easy_init();
    *link =
        (struct link){.job = {.easy = easy, .owner = owner}, .connector = connector, .socket = -1};
    if (!easy || !(is_reused || set_options(link)) || (connector->is_tls && !join_group(link)) ||
        !multi_add(connector->multi, &link->job)) {
        link_free(link);
        return NULL;
    }
    return link;
}

int link_socket(struct link *link) {
    curl_easy_getinfo(link->job.easy, CURLINFO_ACTIVESOCKET, &link->socket);
    return link->socket;
}

static int last_curl_errno(const struct link *link) {
    long error = 0;
    curl_easy_getinfo(link->job.easy, CURLINFO_OS_ERRNO, &error);
    return (int)error;
}

/* Only a handle that keeps nothing of its connection, not even the errno of a failed address. */
static bool is_reusable(const struct link *link) {
    const struct connector *connector = link->connector;
    return !connector->is_tls && link->socket >= 0 && connector->socket_to_keep < 0 &&
           last_curl_errno(link) == 0;
}

void link_free(struct link *link) {
    struct connector *connector = link->connector;
    if (link->is_looking_up && link->job.result != CURLE_COULDNT_RESOLVE_HOST) {
        connector->abandoned_lookups++;
    }
    /* libcurl would close the socket along with the handle, but it is the caller's by now. */
    connector->socket_to_keep = link->socket;
    multi_remove(connector->multi, &link->job);
    if (!connector->idle_link && is_reusable(link)) {
        connector->idle_link = link;
        return;
    }
    curl_easy_cleanup(link->job.easy);
    connector->socket_to_keep = -1;
    if (link->group) {
        leave_group(connector, link->group);
    }
    free(link);
}

int link_system_error(const struct link *link) {
    int error = link->job.result == CURLE_COULDNT_CONNECT ? last_curl_errno(link) : 0;
    return error ? error : link->socket_error;
}
