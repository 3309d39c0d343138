#include "proxy/cmd/mock/script.h"

#include <microhttpd.h>

void script_fini(struct script *script) {
    transcript_clear(&script->steps);
    *script = (struct script){0};
}

void script_add(struct script *script, struct step step) {
    script->has_failed |= !transcript_add(&script->steps, &step);
}

void script_begin_stream(struct script *script, agui_time time, bool has_content_length) {
    script_add(script,
               (struct step){STEP_RESPONSE_HEAD, time,
                             .bytes = SLICE("Content-Type\0text/event-stream\0"),
                             .status = MHD_HTTP_OK, .has_content_length = has_content_length});
}

void script_add_event(struct script *script, agui_time time, struct slice json,
                      const char *frame_end) {
    struct buffer frame = buffer_with_limit(UINT32_MAX);
    buffer_append(&frame, SLICE("data: "));
    while (json.data) {
        buffer_append(&frame, slice_trim(slice_split(&json, '\n')));
    }
    script->has_failed |= !buffer_append(&frame, slice_of(frame_end));
    script_add(script, (struct step){STEP_RESPONSE_BODY, time, .bytes = buffer_slice(&frame)});
    buffer_fini(&frame);
}

void script_end(struct script *script, agui_time time, agui_ending ending) {
    script_add(script, (struct step){STEP_END, time, .ending = ending});
}

void script_with_body(struct script *script, int status, struct slice fields, struct slice body) {
    script_fini(script);
    script_add(script, (struct step){STEP_RESPONSE_HEAD, .bytes = fields, .status = status,
                                     .has_content_length = true});
    script_add(script, (struct step){STEP_RESPONSE_BODY, .bytes = body});
    script_end(script, 0, AGUI_ENDING_COMPLETE);
}

void script_with_text(struct script *script, int status, struct slice text) {
    script_with_body(script, status, SLICE("Content-Type\0text/plain; charset=utf-8\0"), text);
}

static struct step step_at(const struct kept_step *kept) {
    struct step_walk walk = {.next = kept};
    step_walk_next(&walk);
    return walk.step;
}

int script_status(const struct script *script) {
    return step_at(script->steps.first).status;
}

agui_ending script_ending(const struct script *script) {
    return step_at(script->steps.last).ending;
}

agui_time script_duration(const struct script *script) {
    return step_at(script->steps.last).time;
}
