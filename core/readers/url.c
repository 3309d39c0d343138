#include "core/readers/url.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

bool url_is_http(const char *text) {
    return strncasecmp(text, "http://", strlen("http://")) == 0 ||
           strncasecmp(text, "https://", strlen("https://")) == 0;
}

/* From the authority to the end of the path. */
static struct slice after_scheme(struct slice url) {
    url = slice_split(&url, '#');
    url = slice_split(&url, '?');
    const char *mark = url.size ? memmem(url.data, url.size, "://", strlen("://")) : NULL;
    return mark ? slice_between(mark + strlen("://"), url.data + url.size) : url;
}

struct slice url_path(struct slice url) {
    struct slice rest = after_scheme(url);
    struct slice whole = rest;
    return slice_after(whole, slice_split(&rest, '/').size);
}

char *url_copy_path(const char *url) {
    struct slice path = url_path(slice_of(url));
    return path.size ? strndup(path.data, path.size) : strdup("/");
}

static struct slice after_credentials(struct slice url) {
    struct slice rest = after_scheme(url);
    const char *at =
        slice_find_last((struct slice){rest.data, rest.size - url_path(url).size}, '@');
    return at ? slice_between(at + 1, rest.data + rest.size) : rest;
}

bool url_has_credentials(const char *url) {
    return after_credentials(slice_of(url)).size != after_scheme(slice_of(url)).size;
}

/* A / in a password ends the host early, and leaves the password's start as its port. */
const char *url_find_fault(const char *url) {
    struct slice port = after_credentials(slice_of(url));
    port.size -= url_path(slice_of(url)).size;
    struct slice host = slice_split(&port, slice_starts_with(port, SLICE("[")) ? ']' : ':');
    port = slice_after(port,
                       slice_starts_with(host, SLICE("[")) && slice_starts_with(port, SLICE(":")));
    return strpbrk(url, " \t\r\n")                                    ? "it has white space"
           : !host.size                                               ? "it has no host"
           : port.size && strspn(port.data, "0123456789") < port.size ? "its port is not a number"
           : port.size && strtoul(port.data, NULL, 10) > UINT16_MAX   ? "its port is above 65535"
                                                                      : NULL;
}

char *url_without_secrets(const char *url) {
    struct slice rest = after_credentials(slice_of(url));
    int scheme_size = (int)(after_scheme(slice_of(url)).data - url);
    char *text = NULL;
    int size = asprintf(&text, "%.*s%.*s", scheme_size, url, (int)rest.size, rest.data);
    return size < 0 ? NULL : text;
}
