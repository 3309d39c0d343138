#include "proxy/cmd/mock/recorder.h"

struct recorder recorder_new(void) {
    return (struct recorder){.exchange.body = buffer_with_limit(UINT32_MAX)};
}

void recorder_fini(struct recorder *recorder) {
    saved_exchange_fini(&recorder->exchange);
    buffer_fini(&recorder->json_lines);
}

static agui_time advance(struct recorder *recorder, agui_time time) {
    recorder->origin = recorder->has_origin ? recorder->origin : time;
    recorder->has_origin = true;
    if (time - recorder->origin > recorder->now) {
        recorder->now = time - recorder->origin;
    }
    return recorder->now;
}

/* A recording may lack the head. */
static struct script *stream_of(struct recorder *recorder) {
    struct script *script = &recorder->exchange.script;
    if (!script->steps.first) {
        script_begin_stream(script, 0, false);
    }
    return script;
}

void recorder_take_event(struct recorder *recorder, struct slice json) {
    script_add_event(stream_of(recorder), 0, json, "\n\n");
}

/* With no head to say what the body is, its first byte does, as for the validator. */
static void take_body(struct recorder *recorder, const struct step *step) {
    struct slice text = slice_trim(step->bytes);
    if (!recorder->exchange.script.steps.first && !recorder->json_lines.limit) {
        if (!text.size) {
            return;
        }
        recorder->json_lines.limit = *text.data == '{' || *text.data == '[' ? SIZE_MAX : 0;
    }
    if (recorder->json_lines.limit) {
        buffer_append(&recorder->json_lines, step->bytes);
    } else {
        script_add(
            stream_of(recorder),
            (struct step){STEP_RESPONSE_BODY, advance(recorder, step->time), .bytes = step->bytes});
    }
}

void recorder_take_step(struct recorder *recorder, const struct step *step) {
    struct saved_exchange *exchange = &recorder->exchange;
    /* While the proxy could not read, a silence was not the agent's. */
    recorder->origin += step->proxy_delay;
    switch (step->kind) {
    case STEP_REQUEST_HEAD:
        exchange->method = strdup(step->method);
        exchange->path = strndup(step->target, strcspn(step->target, "?"));
        exchange->script.has_failed |= !exchange->method || !exchange->path;
        break;
    case STEP_REQUEST_BODY:
        buffer_append(&exchange->body, step->bytes);
        break;
    case STEP_RESPONSE_HEAD: {
        struct step head = *step;
        head.time = advance(recorder, step->time);
        script_add(&exchange->script, head);
        break;
    }
    case STEP_RESPONSE_BODY:
        take_body(recorder, step);
        break;
    case STEP_END:
        recorder->ending = step->ending;
        advance(recorder, step->time);
        break;
    case STEP_REQUEST_END:
    case STEP_TICK:
        advance(recorder, step->time);
        break;
    case STEP_GAP:
        break;
    }
}

static void frame_json_lines(struct recorder *recorder) {
    for (struct slice rest = buffer_slice(&recorder->json_lines); rest.size;) {
        struct slice line = slice_trim(slice_split(&rest, '\n'));
        if (line.size) {
            recorder_take_event(recorder, line);
        }
    }
    recorder->exchange.script.has_failed |= recorder->json_lines.status != BUFFER_OK;
    buffer_fini(&recorder->json_lines);
}

static agui_ending ending_to_play(agui_ending ending, const agui_summary *summary, bool is_cut) {
    if (is_cut) {
        return AGUI_ENDING_BROKEN;
    }
    /* Many clients hang up after the run's last event. One that does not must not wait for ever. */
    bool left_after_run = ending == AGUI_ENDING_ABANDONED &&
                          summary->outcome != AGUI_OUTCOME_CLIENT_ABORT &&
                          summary->outcome != AGUI_OUTCOME_TRUNCATED;
    return left_after_run ? AGUI_ENDING_COMPLETE : ending;
}

struct saved_exchange recorder_finish(struct recorder *recorder, const agui_summary *summary,
                                      bool is_cut) {
    frame_json_lines(recorder);
    struct saved_exchange exchange = recorder->exchange;
    script_end(&exchange.script, recorder->now, ending_to_play(recorder->ending, summary, is_cut));

    struct question *question = &exchange.question;
    *question = question_read(exchange.path ? exchange.method : NULL, exchange.path,
                              buffer_slice(&exchange.body));
    bool has_input = jvalue_exists(question->messages);
    /* A capture may have only the start of its request, and an export none of it. */
    exchange.answers_runs = !question->method || question_is_run(question) ||
                            (summary->validated && !summary->replay && !has_input);
    question->thread =
        question->thread ? question->thread : fingerprint_of_id(slice_of(summary->thread_id));
    exchange.is_reusable = !has_input || !question_is_run(question);
    *recorder = recorder_new();
    return exchange;
}
