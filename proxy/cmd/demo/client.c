#include "proxy/cmd/demo/client.h"

#include "proxy/cmd/demo/pause.h"
#include "proxy/cmd/demo/runs.h"

#include <curl/curl.h>

enum { RUN_GAP_MS = 400, REQUEST_BYTES = 256, CALL_TIMEOUT_SECONDS = 30 };

static size_t discard(const char *data, size_t size, size_t count, void *user) {
    (void)data;
    (void)user;
    return size * count;
}

static CURLcode call(const char *origin, const char *path, size_t number) {
    char body[REQUEST_BYTES];
    snprintf(body, sizeof body,
             "{\"threadId\":\"thread-%zu\",\"runId\":\"run-%zu\",\"protocolVersion\":\"1.0\","
             "\"messages\":[{\"id\":\"question\",\"role\":\"user\",\"content\":\"Weather?\"}]}",
             number, number);
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    CURLcode result = CURLE_OUT_OF_MEMORY;
    if (curl && headers && curl_slist_append(headers, "Accept: text/event-stream")) {
        curl_easy_setopt(curl, CURLOPT_URL, origin);
        curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, path);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
        curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* curl obeys http_proxy even for loopback */
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)CALL_TIMEOUT_SECONDS);
        result = curl_easy_perform(curl);
    }
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return result;
}

static void *call_in_turn(void *context) {
    const struct demo_client *client = context;
    const struct palette *palette = client->palette;
    size_t calls = 0;
    do {
        const struct demo_run *run = &DEMO_RUNS[calls++ % DEMO_RUN_COUNT];
        fprintf(stderr, "\n%sdemo: %s: %s%s\n", palette->dim, run->path, run->story,
                palette->reset);
        CURLcode result = call(client->origin, run->path, calls);
        if (result != CURLE_OK && run->delivery != DEMO_DROPPED) {
            fprintf(stderr, "demo: the call to %s failed: %s\n", run->path,
                    curl_easy_strerror(result));
        }
    } while (demo_pause(client->stop_fd, RUN_GAP_MS));
    return NULL;
}

bool demo_client_start(struct demo_client *client) {
    client->started = pthread_create(&client->thread, NULL, call_in_turn, client) == 0;
    return client->started;
}

void demo_client_join(struct demo_client *client) {
    if (client->started) {
        pthread_join(client->thread, NULL);
    }
}
