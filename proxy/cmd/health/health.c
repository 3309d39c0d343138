/* The `health` command: asks a running proxy, for images that have no curl. */
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/local_origin.h"

#include <curl/curl.h>
#include <stdio.h>

/* Docker takes 1 for unhealthy, and reserves 2. */
enum { EXIT_UNHEALTHY = 1, TIMEOUT_SECONDS = 3 };

static int probe(CURL *curl, const char *origin, const char *path) {
    curl_easy_setopt(curl, CURLOPT_URL, origin);
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, path);
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* curl obeys http_proxy even for loopback */
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* or a timeout would wait for the lookup */
    CURLcode result = curl_easy_perform(curl);
    if (result != CURLE_OK) {
        command_fail("no answer from %s%s: %s", origin, path, curl_easy_strerror(result));
        return EXIT_UNHEALTHY;
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status != 200) {
        command_fail("%s%s answered %ld", origin, path, status);
        return EXIT_UNHEALTHY;
    }
    puts("ok");
    return EXIT_SUCCESS;
}

static int run(struct settings *settings) {
    if (settings->admin.port == 0) {
        return command_fail("--admin: give the port that the proxy took, not 0");
    }
    char origin[LOCAL_ORIGIN_BYTES];
    local_origin(origin, settings->admin.host, settings->admin.port);
    CURL *curl = curl_easy_init();
    int status = curl ? probe(curl, origin, settings->probe_readiness ? "/readyz" : "/healthz")
                      : command_fail("cannot start libcurl");
    curl_easy_cleanup(curl);
    return status;
}

const struct command_spec health_command = {
    .name = "health",
    .command = COMMAND_HEALTH,
    .summary = "Ask a running proxy whether it is healthy",
    .usage = "Usage: agui-proxy health [FLAGS]\n\n"
             "Asks a running proxy's admin port for /healthz. Exits with 0 if it answers 200\n"
             "within 3 seconds, else with 1.\n",
    .run = run,
};
