/* Silences and buffering. Time in which we could not read shortens a silence and lengthens a
 * burst, so our own delays can hide a finding but never cause one. */
#include "core/rules/rules.h"

enum {
    MS = 1000,
    SECOND = 1000 * MS,
    LEAST_WAIT = SECOND,
    LEAST_SPREAD = 500 * MS,
    CLOCK_SLACK = 500 * MS,
    LEAST_STALL = 50 * MS,
    LEAST_DELTAS = 3,
    BYTES_PER_MICROSECOND = 10,
};

#define LEAST_EPOCH_MS 1e12
#define GREATEST_EPOCH_MS 1e13

static agui_time agent_time_since(const agui_validator *v, struct moment then) {
    return (v->timing.now.at - then.at) - (v->timing.now.own - then.own);
}

static double in_seconds(agui_time duration) {
    return (double)duration / SECOND;
}

static bool may_judge_buffering(const agui_validator *v) {
    return v->source != AGUI_SOURCE_RECORDING && v->stage == STAGE_EVENTS && !v->summary.replay &&
           !v->timing.buffering_reported;
}

static bool judges_batches(const agui_validator *v) {
    return may_judge_buffering(v) && v->config->profile != PROFILE_0X;
}

#define UNBUFFER "; flush each event, and turn off buffering in compression and proxies"

/* Timestamps that are spread over the wait show that the events were made during it. */
static agui_time spread_of(const struct batch *batch) {
    return (agui_time)((batch->greatest_timestamp - batch->least_timestamp) * MS);
}

/* How long the batch took to arrive, as far as we saw. */
static agui_time span_of(const struct batch *batch) {
    agui_time span = batch->last_event_at - batch->first_byte_at -
                     (agui_time)(batch->bytes_to_last_event / BYTES_PER_MICROSECOND);
    return span > 0 ? span : 0;
}

/* Events that came while we could not read reach us together, however they were sent. */
static bool surely_came_within(agui_validator *v, agui_time longest) {
    const struct batch *batch = &v->timing.batch;
    bool is_sure = span_of(batch) + batch->own_wait <= longest;
    v->timing.buffering_in_doubt |= !is_sure && span_of(batch) <= longest;
    return is_sure;
}

static void judge_stale_timestamps(agui_validator *v) {
    const struct batch *batch = &v->timing.batch;
    agui_time spread = spread_of(batch);
    if (judges_batches(v) && batch->deltas >= LEAST_DELTAS && spread >= LEAST_SPREAD &&
        spread <= batch->wait + span_of(batch) + CLOCK_SLACK && surely_came_within(v, spread / 5)) {
        v->timing.buffering_reported = true;
        report(v, CHECK_BODY_BUFFERED, no_event(NULL),
               "events stamped over %.1f s arrived together after %.1f s of silence" UNBUFFER,
               in_seconds(spread), in_seconds(batch->wait));
    }
}

static void judge_single_read(agui_validator *v) {
    if (v->timing.last_byte.own >= LEAST_STALL) {
        v->timing.buffering_in_doubt = true;
    } else {
        report(v, CHECK_BODY_BUFFERED, no_event(NULL),
               "the whole body arrived in one read" UNBUFFER);
    }
}

void timing_judge_complete_body(agui_validator *v) {
    const struct batch *batch = &v->timing.batch;
    judge_stale_timestamps(v);
    if (judges_batches(v) && batch->is_whole_body && batch->deltas >= LEAST_DELTAS &&
        batch->timestamps < 2 && surely_came_within(v, batch->wait / 10)) {
        report(v, CHECK_BODY_BUFFERED, no_event(NULL),
               "the whole body arrived at once after %.1f s of silence" UNBUFFER,
               in_seconds(batch->wait));
    } else if (may_judge_buffering(v) && v->config->profile == PROFILE_0X && v->timing.reads == 1 &&
               v->summary.events >= LEAST_DELTAS) {
        judge_single_read(v);
    }
}

static bool awaits_events(const agui_validator *v) {
    if (v->stage == STAGE_UNDECIDED) {
        return !v->summary.replay && (v->request.is_run || v->source == AGUI_SOURCE_ENDPOINT);
    }
    return v->stage == STAGE_EVENTS &&
           (v->run.phase == RUN_OPEN || (v->run.phase == RUN_NONE && !v->summary.replay));
}

void timing_judge_silence(agui_validator *v) {
    struct timing *timing = &v->timing;
    agui_time window = v->config->keepalive_window;
    if (v->source == AGUI_SOURCE_RECORDING) {
        return;
    }
    if (timing->batch.wait && agent_time_since(v, timing->last_decoded_byte) >= LEAST_WAIT) {
        judge_stale_timestamps(v);
    }
    if (agent_time_since(v, timing->last_byte) > window && !timing->silence_reported &&
        awaits_events(v)) {
        timing->silence_reported = true;
        report(v, CHECK_SILENCE_TOO_LONG, no_event(NULL),
               "the agent has been silent for over %g s, so a proxy may cut the stream; send a "
               "comment line as a keepalive",
               in_seconds(window));
    }
    if (v->run.phase == RUN_CLOSED && agent_time_since(v, timing->terminal) > window &&
        v->stage == STAGE_EVENTS && !timing->lingering_reported && !v->run.straggler_reported &&
        !v->summary.replay) {
        timing->lingering_reported = true;
        report(v, CHECK_BODY_LEFT_OPEN, related_to(v->run.ended_at, no_event(NULL)),
               "the body is still open %g s after the run ended, and clients wait for it to close; "
               "end the response after the terminal event",
               in_seconds(window));
    }
}

/* An agent that has sent its head may still be waiting for the request. */
void timing_note_request_sent(agui_validator *v) {
    v->timing.last_byte = v->timing.last_decoded_byte = v->timing.now;
}

void timing_note_head(agui_validator *v) {
    v->timing.last_byte = v->timing.now;
    if (!v->request.has_ended) {
        v->timing.last_decoded_byte = v->timing.now;
    }
}

void timing_note_read(agui_validator *v) {
    timing_judge_silence(v);
    v->timing.last_byte = v->timing.now;
    v->timing.reads++;
}

void timing_note_decoded(agui_validator *v, size_t bytes) {
    struct timing *timing = &v->timing;
    if (bytes == 0) {
        return;
    }
    agui_time silence = agent_time_since(v, timing->last_decoded_byte);
    if (silence >= LEAST_WAIT) {
        timing->batch = (struct batch){
            .wait = silence,
            .is_whole_body = !timing->body_began,
            .own_wait = timing->now.own - timing->last_decoded_byte.own,
            .first_byte_at = timing->now.at,
        };
    }
    timing->batch.bytes += bytes;
    timing->body_began = true;
    timing->last_decoded_byte = timing->now;
}

static void add_to_batch(struct batch *batch, const struct event *event, agui_time now) {
    batch->last_event_at = now;
    batch->bytes_to_last_event = batch->bytes;
    double timestamp = jvalue_number(event_field(event, FIELD_TIMESTAMP));
    if (!(timestamp >= LEAST_EPOCH_MS && timestamp <= GREATEST_EPOCH_MS)) {
        return;
    }
    if (batch->timestamps++ == 0 || timestamp < batch->least_timestamp) {
        batch->least_timestamp = timestamp;
    }
    if (timestamp > batch->greatest_timestamp) {
        batch->greatest_timestamp = timestamp;
    }
}

void timing_note_event(agui_validator *v, const struct event *event) {
    struct timing *timing = &v->timing;
    bool is_delta = jvalue_is_nonempty_string(event_field(event, FIELD_DELTA));
    if (timing->batch.wait) {
        timing->batch.deltas += is_delta;
        add_to_batch(&timing->batch, event, timing->now.at);
    }
    timing->deltas += is_delta;
    if (v->head.has_length && timing->deltas == LEAST_DELTAS && judges_batches(v)) {
        timing->buffering_reported = true;
        report(
            v, CHECK_BODY_BUFFERED, no_event(NULL),
            "the response has a Content-Length, so all of it existed before any was sent" UNBUFFER);
    }
}
