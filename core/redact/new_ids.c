#include "core/redact/new_ids.h"

#include "core/decode/media_type.h"
#include "core/redact/coded_body.h"
#include "core/redact/id_places.h"

/* No ratio need be kept, as MOST_UNPACKED_BYTES bounds what is decoded. */
enum { MOST_EXPANSION = 1024 * 1024 };

/* Returns whether `body->veiled` now differs from the body. */
static bool change_ids(struct coded_body *body, struct id_changes *changes) {
    struct splice splice = {
        .source = buffer_slice(&body->plain),
        .out = buffer_with_limit(body->plain.size + MOST_ID_GROWTH_BYTES),
        .marks = (size_t *)(void *)body->ends.data,
        .mark_count = body->ends.size / sizeof(size_t),
    };
    struct fields fields = fields_in(body->head.bytes);
    bool is_protobuf = media_type_of(fields_get(&fields, "Content-Type")) == MEDIA_PROTOBUF;
    (is_protobuf ? id_places_in_protobuf : id_places_in_text)(changes, &splice);
    bool has_changed = splice_finish(&splice);
    changes->has_failed |= splice.out.status != BUFFER_OK;
    buffer_fini(&body->veiled);
    body->veiled = splice.out;
    return has_changed;
}

/* `body` is NULL to keep the bytes. */
static bool copy_steps(const struct transcript *response, struct coded_body *body,
                       struct transcript *out) {
    struct buffer bytes = buffer_with_limit(UINT32_MAX);
    bool is_copied = true;
    for (struct step_walk walk = {.next = response->first}; is_copied && step_walk_next(&walk);) {
        if (body && walk.step.kind == STEP_RESPONSE_BODY && walk.step.bytes.size) {
            bytes.size = 0;
            coded_body_write(body, walk.step.bytes.size, &bytes);
            walk.step.bytes = buffer_slice(&bytes);
        }
        is_copied = bytes.status == BUFFER_OK && transcript_add(out, &walk.step);
    }
    buffer_fini(&bytes);
    return is_copied;
}

bool response_with_new_ids(const struct transcript *response, struct id_change *list, size_t count,
                           struct transcript *out) {
    struct id_changes changes;
    id_changes_init(&changes, list, count);
    struct coded_body body;
    bool is_read = coded_body_read(&body, response, STEP_RESPONSE_HEAD, MOST_EXPANSION);
    bool has_changed =
        is_read && body.status != DECOMPRESS_TOO_LARGE && change_ids(&body, &changes);
    bool is_done =
        is_read && !changes.has_failed && copy_steps(response, has_changed ? &body : NULL, out);
    coded_body_fini(&body);
    id_changes_fini(&changes);
    return is_done;
}
