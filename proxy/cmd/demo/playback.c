#include "proxy/cmd/demo/playback.h"

#include "proxy/cmd/demo/pause.h"
#include "proxy/system/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { EVENT_GAP_MS = 70 };

static json_t *parse_event(const struct demo_event *event) {
    char *text;
    const char *comma = *event->fields ? "," : "";
    if (asprintf(&text, "{'type':'%s'%s%s}", event->type, comma, event->fields) < 0) {
        return NULL;
    }
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    json_t *parsed = json_loads(text, 0, NULL);
    free(text);
    return parsed;
}

static void echo(json_t *event, json_t *input, const char *key) {
    json_object_set(event, key, json_object_get(input, key));
}

/* The caller frees the text. */
static char *render_event(const struct demo_event *event, json_t *input) {
    json_t *json = parse_event(event);
    bool starts = strcmp(event->type, "RUN_STARTED") == 0;
    if (starts || strcmp(event->type, "RUN_FINISHED") == 0) {
        echo(json, input, "threadId");
        echo(json, input, "runId");
    }
    if (starts && json_object_get(input, "protocolVersion")) {
        json_object_set_new(json, "protocolVersion", json_string("1.0"));
    }
    json_object_set_new(json, "timestamp", json_integer(clock_unix_ms()));
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text;
}

enum playback_result playback_next(struct playback *playback, struct buffer *out) {
    const struct demo_run *run = playback->run;
    const struct demo_event *event = &run->events[playback->played];
    if (!event->type && run->delivery != DEMO_DROPPED) {
        return PLAYBACK_END;
    }
    if (!demo_pause(playback->stop_fd, playback->played ? EVENT_GAP_MS : 0) || !event->type) {
        return PLAYBACK_BROKEN;
    }
    char *text = render_event(event, playback->input);
    if (!text) {
        return PLAYBACK_BROKEN;
    }
    buffer_append(out, SLICE("data: "));
    buffer_append(out, slice_of(text));
    buffer_append(out, run->delivery == DEMO_CRLF ? SLICE("\r\n\r\n") : SLICE("\n\n"));
    free(text);
    playback->played++;
    return out->status == BUFFER_OK ? PLAYBACK_FRAME : PLAYBACK_BROKEN;
}
