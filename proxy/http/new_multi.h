#pragma once

#include <curl/curl.h>

/* As curl_multi_init(), but its cleanup does not wait for a DNS lookup that hangs. Each easy handle
 * needs CURLOPT_QUICK_EXIT too. */
static inline CURLM *new_multi_with_quick_exit(void) {
    /* CURLMOPT_QUICK_EXIT, by number: the library that runs may be newer than its header. Those
     * before 8.20 refuse it, and do not need it. */
    enum { OPTION_QUICK_EXIT = CURLOPTTYPE_LONG + 21 };
    CURLM *multi = curl_multi_init();
    if (multi) {
        curl_multi_setopt(multi, (CURLMoption)OPTION_QUICK_EXIT, 1L);
    }
    return multi;
}
