#include "core/redact/redact.h"

#include "core/json/build.h"
#include "core/json/scan.h"
#include "core/redact/bodies.h"
#include "core/redact/coded_body.h"
#include "core/redact/heads.h"
#include "core/redact/replay.h"

#include <stdlib.h>

enum { REQUEST, RESPONSE, SIDES };

struct job {
    const struct capture *original;
    const agui_config *config;
    struct replay before;
    struct coded_body bodies[SIDES];
    struct concessions concessions;
    struct capture result;
    size_t differences; /* between its findings and the original's */
    json_t *mark;       /* the value of the member `redacted` */
};

static bool veil_bodies(struct job *job) {
    const struct coded_body *request = &job->bodies[REQUEST];
    const struct coded_body *response = &job->bodies[RESPONSE];
    struct fields fields = fields_in(response->head.bytes);
    struct bodies bodies = {
        .request = buffer_slice(&request->plain),
        .veiled_request = request->veiled.data,
        .response = buffer_slice(&response->plain),
        .veiled_response = response->veiled.data,
        .content_type = fields_get(&fields, "Content-Type"),
        .status = response->head.status,
        .is_ag_ui = job->before.is_validated,
        .concessions = &job->concessions,
    };
    return bodies_veil(&bodies, job->config);
}

static size_t side_of(const struct step *step) {
    return step->kind <= STEP_REQUEST_END ? REQUEST : RESPONSE;
}

/* The heads are still the old ones, since they have to give the sizes of what follows them. */
static bool write_bodies(struct job *job, struct transcript *steps, size_t sizes[SIDES]) {
    struct buffer bytes = buffer_with_limit(UINT32_MAX);
    bool is_written = true;
    for (struct step_walk walk = {.next = job->original->transcript.first};
         is_written && step_walk_next(&walk);) {
        struct step step = walk.step;
        struct coded_body *body = &job->bodies[side_of(&step)];
        if (side_of(&step) == RESPONSE && coded_body_is_cut(body)) {
            break;
        }
        if (step_is_body(&step) && step.bytes.size) {
            bytes.size = 0;
            coded_body_write(body, step.bytes.size, &bytes);
            step.bytes = buffer_slice(&bytes);
            sizes[side_of(&step)] += bytes.size;
        }
        is_written = bytes.status == BUFFER_OK && transcript_add(steps, &step);
    }
    buffer_fini(&bytes);
    return is_written;
}

static bool add_head(struct job *job, struct step head, const size_t *body_size) {
    struct fields fields = fields_with_limit(UINT32_MAX);
    heads_redact_fields(head.bytes, job->bodies[side_of(&head)].is_compressed ? body_size : NULL,
                        &fields);
    head.bytes = buffer_slice(&fields.bytes);
    char *path = head.target ? strndup(head.target, strcspn(head.target, "?")) : strdup("");
    head.target = path;
    bool is_added = path && !fields.bytes.status && transcript_add(&job->result.transcript, &head);
    free(path);
    fields_fini(&fields);
    return is_added;
}

static bool write_transcript(struct job *job) {
    struct transcript steps = {0};
    size_t sizes[SIDES] = {0};
    bool is_written = write_bodies(job, &steps, sizes);
    for (struct step_walk walk = {.next = steps.first}; is_written && step_walk_next(&walk);) {
        bool is_head = walk.step.kind == STEP_REQUEST_HEAD || walk.step.kind == STEP_RESPONSE_HEAD;
        is_written = is_head ? add_head(job, walk.step, &sizes[side_of(&walk.step)])
                             : transcript_add(&job->result.transcript, &walk.step);
    }
    transcript_clear(&steps);
    job->result.request_is_cut |= coded_body_is_cut(&job->bodies[REQUEST]);
    job->result.response_is_cut |= coded_body_is_cut(&job->bodies[RESPONSE]);
    return is_written;
}

/* What an earlier redaction found to differ still does. */
static json_t *earlier_list(const struct job *job, const char *name) {
    struct jvalue mark = scan_json(job->original->redacted, SCAN_MAX_DEPTH).value;
    struct jvalue list = jvalue_if(jvalue_get(mark, name), J_ARRAY);
    return jvalue_exists(list) ? json_loadb(list.start, list.size, 0, NULL) : json_array();
}

static bool compare(struct job *job) {
    struct replay after = replay_of(&job->result, job->config);
    json_t *lost = earlier_list(job, REDACTED_LOST);
    json_t *added = earlier_list(job, REDACTED_ADDED);
    size_t earlier = json_array_size(lost) + json_array_size(added);
    lost = replay_list_surplus(lost, &job->before, &after);
    added = replay_list_surplus(added, &after, &job->before);
    job->differences = json_array_size(lost) + json_array_size(added) - earlier;
    job->mark = json_pack("{so so}", REDACTED_LOST, lost, REDACTED_ADDED, added);
    bool is_compared = after.counts && job->mark;
    replay_fini(&after);
    return is_compared;
}

/* Replaces the job's result and its mark. */
static bool attempt(struct job *job) {
    const struct transcript *steps = &job->original->transcript;
    size_t max_ratio = bodies_max_expansion(job->config);
    transcript_clear(&job->result.transcript);
    json_decref(job->mark);
    job->mark = NULL;
    job->result = *job->original;
    job->result.transcript = (struct transcript){0};
    bool is_done = coded_body_read(&job->bodies[REQUEST], steps, STEP_REQUEST_HEAD, max_ratio) &&
                   coded_body_read(&job->bodies[RESPONSE], steps, STEP_RESPONSE_HEAD, max_ratio) &&
                   veil_bodies(job) && write_transcript(job);
    coded_body_fini(&job->bodies[REQUEST]);
    coded_body_fini(&job->bodies[RESPONSE]);
    return is_done && compare(job);
}

static bool try_conceding(struct job *job, enum concession concession) {
    size_t differences = job->differences;
    job->concessions.is_made[concession] = true;
    if (!attempt(job)) {
        return false;
    }
    job->concessions.is_made[concession] = job->differences < differences;
    return job->concessions.is_made[concession] || attempt(job);
}

static bool write_file(struct job *job, struct buffer *out) {
    struct buffer exchange = buffer_with_limit(SIZE_MAX);
    struct buffer mark = exchange;
    heads_redact_exchange(job->original->exchange, &exchange);
    append_json(&mark, json_incref(job->mark), CAPTURE_JSON_FLAGS);
    job->result.exchange = buffer_slice(&exchange);
    job->result.redacted = buffer_slice(&mark);
    bool is_whole = capture_write(&job->result, out);
    bool is_written = !exchange.status && !mark.status && !out->status &&
                      (is_whole || job->result.response_is_cut);
    buffer_fini(&exchange);
    buffer_fini(&mark);
    return is_written;
}

bool capture_redact(const struct capture *capture, const agui_config *config, struct buffer *out) {
    struct job job = {capture, config, .before = replay_of(capture, config)};
    bool is_done = job.before.counts && attempt(&job);
    for (enum concession each = 0; is_done && job.differences && each < CONCESSION_COUNT; each++) {
        is_done = !job.concessions.is_possible[each] || try_conceding(&job, each);
    }
    is_done = is_done && write_file(&job, out);
    transcript_clear(&job.result.transcript);
    json_decref(job.mark);
    replay_fini(&job.before);
    return is_done;
}
