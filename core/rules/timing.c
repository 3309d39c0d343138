#include "core/rules/timing.h"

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

static agui_time agent_time_since(const struct context *ctx, struct moment then) {
    return (ctx->now.at - then.at) - (ctx->now.proxy_delay - then.proxy_delay);
}

static double in_seconds(agui_time duration) {
    return (double)duration / SECOND;
}

static bool may_judge_buffering(const struct context *ctx) {
    return ctx->source != AGUI_SOURCE_RECORDING && ctx->stage == STAGE_EVENTS &&
           !ctx->summary.replay && !was_raised(ctx, CHECK_BODY_BUFFERED);
}

static bool judges_batches(const struct context *ctx) {
    return may_judge_buffering(ctx) && !is_0x(ctx);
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
static bool surely_came_within(struct timing *timing, agui_time longest) {
    const struct batch *batch = &timing->batch;
    bool is_sure = span_of(batch) + batch->proxy_delay <= longest;
    timing->buffering_in_doubt |= !is_sure && span_of(batch) <= longest;
    return is_sure;
}

static void judge_stale_timestamps(struct timing *timing) {
    const struct batch *batch = &timing->batch;
    agui_time spread = spread_of(batch);
    if (judges_batches(timing->ctx) && batch->deltas >= LEAST_DELTAS && spread >= LEAST_SPREAD &&
        spread <= batch->wait + span_of(batch) + CLOCK_SLACK &&
        surely_came_within(timing, spread / 5)) {
        report(timing->ctx, CHECK_BODY_BUFFERED, whole_stream(),
               "events stamped over %.1f s arrived together after %.1f s of silence" UNBUFFER,
               in_seconds(spread), in_seconds(batch->wait));
    }
}

static void judge_single_read(struct timing *timing) {
    if (timing->last_byte.proxy_delay >= LEAST_STALL) {
        timing->buffering_in_doubt = true;
    } else {
        report(timing->ctx, CHECK_BODY_BUFFERED, whole_stream(),
               "the whole body arrived in one read" UNBUFFER);
    }
}

void timing_judge_complete_body(struct timing *timing) {
    const struct batch *batch = &timing->batch;
    judge_stale_timestamps(timing);
    if (judges_batches(timing->ctx) && batch->is_whole_body && batch->deltas >= LEAST_DELTAS &&
        batch->timestamps < 2 && surely_came_within(timing, batch->wait / 10)) {
        report(timing->ctx, CHECK_BODY_BUFFERED, whole_stream(),
               "the whole body arrived at once after %.1f s of silence" UNBUFFER,
               in_seconds(batch->wait));
    } else if (may_judge_buffering(timing->ctx) && is_0x(timing->ctx) && timing->reads == 1 &&
               timing->ctx->summary.events >= LEAST_DELTAS) {
        judge_single_read(timing);
    }
}

static bool awaits_events(const struct timing *timing) {
    if (timing->ctx->stage == STAGE_UNDECIDED) {
        return !timing->ctx->summary.replay && (timing->ctx->request_kind == REQUEST_RUN ||
                                                timing->ctx->source == AGUI_SOURCE_ENDPOINT);
    }
    return timing->ctx->stage == STAGE_EVENTS &&
           (timing->run->phase == RUN_OPEN ||
            (timing->run->phase == RUN_NONE && !timing->ctx->summary.replay));
}

void timing_judge_silence(struct timing *timing) {
    agui_time window = timing->ctx->config->keepalive_window;
    if (timing->ctx->source == AGUI_SOURCE_RECORDING) {
        return;
    }
    if (timing->batch.wait &&
        agent_time_since(timing->ctx, timing->last_decoded_byte) >= LEAST_WAIT) {
        judge_stale_timestamps(timing);
    }
    if (agent_time_since(timing->ctx, timing->last_byte) > window && awaits_events(timing)) {
        report(timing->ctx, CHECK_SILENCE_TOO_LONG, once_per_identity(whole_stream()),
               "the agent has been silent for over %g s, so a proxy may cut the stream; send a "
               "comment line as a keepalive, and put a timeout on the wait, as keepalives hide a "
               "hang",
               in_seconds(window));
    }
    if (timing->run->phase == RUN_CLOSED &&
        agent_time_since(timing->ctx, timing->run->end_time) > window &&
        timing->ctx->stage == STAGE_EVENTS && !timing->run->late_event_reported &&
        !timing->ctx->summary.replay) {
        report(timing->ctx, CHECK_BODY_LEFT_OPEN,
               once(related_to(timing->run->ended_at, whole_stream())),
               "the body is still open %g s after the run ended, and clients wait for it to close; "
               "end the response after the terminal event",
               in_seconds(window));
    }
}

/* An agent that has sent its head may still be waiting for the request. */
void timing_note_request_sent(struct timing *timing) {
    timing->last_byte = timing->last_decoded_byte = timing->ctx->now;
}

void timing_note_head(struct timing *timing, bool has_length, bool request_was_sent) {
    timing->has_length = has_length;
    timing->last_byte = timing->ctx->now;
    if (!request_was_sent) {
        timing->last_decoded_byte = timing->ctx->now;
    }
}

void timing_note_read(struct timing *timing) {
    timing_judge_silence(timing);
    timing->last_byte = timing->ctx->now;
    timing->reads++;
}

void timing_note_decoded(struct timing *timing, size_t bytes) {
    if (bytes == 0) {
        return;
    }
    agui_time silence = agent_time_since(timing->ctx, timing->last_decoded_byte);
    if (silence >= LEAST_WAIT) {
        timing->batch = (struct batch){
            .wait = silence,
            .is_whole_body = !timing->body_began,
            .proxy_delay = timing->ctx->now.proxy_delay - timing->last_decoded_byte.proxy_delay,
            .first_byte_at = timing->ctx->now.at,
        };
    }
    timing->batch.bytes += bytes;
    timing->body_began = true;
    timing->last_decoded_byte = timing->ctx->now;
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

void timing_note_event(struct timing *timing, const struct event *event) {
    bool is_delta = jvalue_is_nonempty_string(event_field(event, FIELD_DELTA));
    if (timing->batch.wait) {
        timing->batch.deltas += is_delta;
        add_to_batch(&timing->batch, event, timing->ctx->now.at);
    }
    timing->deltas += is_delta;
    if (timing->has_length && timing->deltas == LEAST_DELTAS && judges_batches(timing->ctx)) {
        report(
            timing->ctx, CHECK_BODY_BUFFERED, whole_stream(),
            "the response has a Content-Length, so all of it existed before any was sent" UNBUFFER);
    }
}
