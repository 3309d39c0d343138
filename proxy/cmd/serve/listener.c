#include "proxy/cmd/serve/listener.h"

#include "proxy/admin/access.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The kernel lowers it to net.core.somaxconn. */
enum { LISTEN_QUEUE_LENGTH = 65535 };
enum { MAX_UNSENT_BYTES = 128 * 1024 };

static void set_name(struct listener *listener, const char *host, uint16_t port) {
    bool is_v6 = strchr(host, ':') != NULL;
    snprintf(listener->name, sizeof listener->name, "%s%s%s:%u", is_v6 ? "[" : "", host,
             is_v6 ? "]" : "", port);
    listener->port = port;
}

static void set_option(int socket, int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
}

/* Returns 0 or an errno. */
static int listen_at(struct listener *listener, const struct addrinfo *place) {
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return errno;
    }
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    /* Accepted sockets inherit these. Probes find a client that vanished from a quiet stream. */
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, 60);
    /* Else the kernel would hold megabytes for each client that stalls, and charge them to us. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_BYTES);
    if (place->ai_family == AF_INET6) {
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {0};
    socklen_t size = sizeof bound;
    if (bind(fd, place->ai_addr, place->ai_addrlen) != 0 || listen(fd, LISTEN_QUEUE_LENGTH) != 0 ||
        getsockname(fd, &bound.any, &size) != 0) {
        int error = errno;
        close(fd);
        return error;
    }
    char host[INET6_ADDRSTRLEN * 2] = "";
    getnameinfo(&bound.any, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    set_name(listener, host,
             ntohs(place->ai_family == AF_INET6 ? bound.v6.sin6_port : bound.v4.sin_port));
    listener->socket = fd;
    return 0;
}

/* Tries the addresses of one family. Returns 0 or an errno. */
static int listen_in_family(struct listener *listener, const struct addrinfo *places, int family) {
    for (const struct addrinfo *place = places; place; place = place->ai_next) {
        if (place->ai_family == family) {
            return listen_at(listener, place);
        }
    }
    return EAFNOSUPPORT;
}

/* As getaddrinfo(). */
static int resolve(const struct address *address, struct addrinfo **places) {
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    const struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    return getaddrinfo(address->host[0] ? address->host : NULL, port, &hints, places);
}

bool listener_would_be_local(const struct address *address) {
    struct addrinfo *places = NULL;
    if (resolve(address, &places) != 0) {
        return false;
    }
    const struct addrinfo *place = places;
    while (place && address_is_loopback(place->ai_addr)) {
        place = place->ai_next;
    }
    bool is_local = place == NULL;
    freeaddrinfo(places);
    return is_local;
}

const char *listener_open(struct listener *listener, const struct address *address) {
    listener->socket = -1;
    set_name(listener, address->host, address->port);
    bool is_everywhere = address->host[0] == '\0';
    struct addrinfo *places = NULL;
    int failure = resolve(address, &places);
    if (failure) {
        return gai_strerror(failure);
    }
    /* IPv6's wildcard takes IPv4 too. For a name such as localhost, IPv4 reaches more clients. */
    int error = listen_in_family(listener, places, is_everywhere ? AF_INET6 : AF_INET);
    if (error == EAFNOSUPPORT) {
        error = listen_in_family(listener, places, is_everywhere ? AF_INET : AF_INET6);
    }
    freeaddrinfo(places);
    return error ? strerror(error) : NULL;
}

void listener_close(struct listener *listener) {
    if (listener->socket >= 0) {
        close(listener->socket);
        listener->socket = -1;
    }
}
