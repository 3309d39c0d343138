#include "proxy/cmd/check/redirect.h"

#include "core/readers/url.h"

#include <curl/curl.h>
#include <strings.h>

/* As in the Fetch standard. */
enum { MOST_REDIRECTS = 20 };

static bool share_part(CURLU *a, CURLU *b, CURLUPart part) {
    char *of_a = NULL;
    char *of_b = NULL;
    bool is_same = curl_url_get(a, part, &of_a, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                   curl_url_get(b, part, &of_b, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                   strcasecmp(of_a, of_b) == 0;
    curl_free(of_a);
    curl_free(of_b);
    return is_same;
}

static bool share_origin(CURLU *a, CURLU *b) {
    return share_part(a, b, CURLUPART_SCHEME) && share_part(a, b, CURLUPART_HOST) &&
           share_part(a, b, CURLUPART_PORT);
}

/* With no `from`, it clears the part. */
static bool copy_part(CURLU *to, CURLU *from, CURLUPart part) {
    char *text = NULL;
    if (from) {
        curl_url_get(from, part, &text, 0);
    }
    bool is_set = curl_url_set(to, part, text, 0) == CURLUE_OK;
    curl_free(text);
    return is_set;
}

/* For curl_free(). NULL if `location` is no URL. */
static char *resolve(const char *from, const char *location, bool *is_same_origin) {
    CURLU *base = curl_url();
    CURLU *next =
        base && curl_url_set(base, CURLUPART_URL, from, 0) == CURLUE_OK ? curl_url_dup(base) : NULL;
    char *url = NULL;
    if (next && curl_url_set(next, CURLUPART_URL, location, CURLU_URLENCODE | CURLU_ALLOW_SPACE) ==
                    CURLUE_OK) {
        *is_same_origin = share_origin(base, next);
        CURLU *credentials = *is_same_origin ? base : NULL;
        if (copy_part(next, credentials, CURLUPART_USER) &&
            copy_part(next, credentials, CURLUPART_PASSWORD)) {
            curl_url_get(next, CURLUPART_URL, &url, 0);
        }
    }
    curl_url_cleanup(next);
    curl_url_cleanup(base);
    return url;
}

const char *redirects_follow(struct redirects *redirects, const char *from, const char *location) {
    if (!location || !*location) {
        return "it has no Location";
    }
    if (redirects->count == MOST_REDIRECTS) {
        return "20 others came before it";
    }
    bool is_same_origin = false;
    char *url = resolve(from, location, &is_same_origin);
    if (!url || !url_is_http(url)) {
        curl_free(url);
        return "its Location is no http or https URL";
    }
    curl_free(redirects->url);
    redirects->url = url;
    redirects->count++;
    redirects->has_left_origin |= !is_same_origin;
    return NULL;
}

void redirects_fini(struct redirects *redirects) {
    curl_free(redirects->url);
}
