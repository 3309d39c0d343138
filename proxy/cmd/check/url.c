#include "proxy/cmd/check/url.h"

#include <curl/curl.h>
#include <stdio.h>

bool url_is_http(const char *text) {
    return strncasecmp(text, "http://", strlen("http://")) == 0 ||
           strncasecmp(text, "https://", strlen("https://")) == 0;
}

const char *url_find_fault(const char *url) {
    CURLU *parsed = curl_url();
    CURLUcode code = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;
    curl_url_cleanup(parsed);
    return code == CURLUE_OK ? NULL : curl_url_strerror(code);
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

char *url_without_secrets(const char *url) {
    struct slice rest = after_scheme(slice_of(url));
    int scheme_size = (int)(rest.data - url);
    struct slice after_at = rest;
    after_at.size -= url_path(slice_of(url)).size;
    while (slice_split(&after_at, '@'), after_at.data) {
        rest = slice_between(after_at.data, rest.data + rest.size);
    }
    char *text = NULL;
    int size = asprintf(&text, "%.*s%.*s", scheme_size, url, (int)rest.size, rest.data);
    return size < 0 ? NULL : text;
}
