#include "proxy/http/origin.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_part(CURLU *url, CURLUPart part) {
    char *text = NULL;
    bool present = curl_url_get(url, part, &text, 0) == CURLUE_OK;
    curl_free(text);
    return present;
}

/* Returns the fault, or NULL. */
static const char *take_host(struct origin *origin, CURLU *url) {
    char *name = NULL;
    if (curl_url_get(url, CURLUPART_HOST, &name, CURLU_PUNYCODE) != CURLUE_OK) {
        /* For an invalid name, libcurl 7.88 says "out of memory", and leaves a copy of it. */
        curl_free(name);
        return "the international host name is invalid, or libcurl lacks IDN; give its xn-- form";
    }
    char *port = NULL;
    char *host = NULL;
    CURLUcode code = curl_url_get(url, CURLUPART_PORT, &port, CURLU_NO_DEFAULT_PORT);
    bool good = (code == CURLUE_OK || code == CURLUE_NO_PORT) &&
                asprintf(&host, "%s%s%s", name, port ? ":" : "", port ? port : "") >= 0;
    curl_free(name);
    curl_free(port);
    origin->host = good ? host : NULL;
    return good ? NULL : "out of memory";
}

static const char *take_apart(struct origin *origin, CURLU *url, const char *text) {
    origin->is_tls = strncasecmp(text, "https://", strlen("https://")) == 0;
    if (!origin->is_tls && strncasecmp(text, "http://", strlen("http://")) != 0) {
        return "the URL must begin with http:// or https://";
    }
    CURLUcode code = curl_url_set(url, CURLUPART_URL, text, 0);
    if (code != CURLUE_OK) {
        return curl_url_strerror(code);
    }
    if (has_part(url, CURLUPART_USER) || has_part(url, CURLUPART_PASSWORD)) {
        return "the URL must hold no credentials; the client's Authorization header is passed on";
    }
    if (has_part(url, CURLUPART_QUERY) || has_part(url, CURLUPART_FRAGMENT)) {
        return "the URL must have no query or fragment";
    }
    const char *fault = take_host(origin, url);
    if (fault) {
        return fault;
    }
    if (curl_url_get(url, CURLUPART_PATH, &origin->path, 0) != CURLUE_OK ||
        curl_url_set(url, CURLUPART_PATH, NULL, 0) != CURLUE_OK ||
        curl_url_get(url, CURLUPART_URL, &origin->url, 0) != CURLUE_OK) {
        return "out of memory";
    }
    origin->url[strlen(origin->url) - strlen("/")] = '\0';
    return NULL;
}

const char *origin_init(struct origin *origin, const char *text) {
    *origin = (struct origin){0};
    CURLU *url = curl_url();
    const char *fault = url ? take_apart(origin, url, text) : "out of memory";
    curl_url_cleanup(url);
    return fault;
}

void origin_fini(struct origin *origin) {
    curl_free(origin->url);
    free(origin->host);
    curl_free(origin->path);
    *origin = (struct origin){0};
}

char *origin_target(const struct origin *origin, const char *client_target) {
    if (client_target[0] != '/') {
        return strdup(client_target); /* OPTIONS * */
    }
    bool is_root = client_target[1] == '\0' || client_target[1] == '?';
    bool ends_in_slash = origin->path[strlen(origin->path) - 1] == '/';
    const char *rest = is_root || ends_in_slash ? client_target + 1 : client_target;
    char *target = NULL;
    return asprintf(&target, "%s%s", origin->path, rest) < 0 ? NULL : target;
}
