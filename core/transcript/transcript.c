#include "core/transcript/transcript.h"

#include <stdlib.h>

/* Half the size of a `struct step`, which matters since a read may be one short token. */
struct kept_step {
    struct kept_step *next;
    agui_time time;
    agui_time proxy_delay;
    uint32_t size;
    uint32_t line;
    uint16_t status;
    uint8_t kind;
    uint8_t ending;
    bool has_content_length;
    char bytes[]; /* for the request's head, the method and the target follow, each with a NUL */
};

size_t transcript_bytes_for(const struct step *step) {
    bool has_target = step->kind == STEP_REQUEST_HEAD;
    return sizeof(struct kept_step) + step->bytes.size +
           (has_target ? strlen(step->method) + strlen(step->target) + 2 : 0);
}

bool transcript_add(struct transcript *transcript, const struct step *step) {
    struct kept_step *kept = malloc(transcript_bytes_for(step));
    if (!kept) {
        return false;
    }
    *kept = (struct kept_step){
        .time = step->time,
        .proxy_delay = step->proxy_delay,
        .size = (uint32_t)step->bytes.size,
        .line = step->line,
        .status = (uint16_t)step->status,
        .kind = (uint8_t)step->kind,
        .ending = (uint8_t)step->ending,
        .has_content_length = step->has_content_length,
    };
    if (kept->size) {
        memcpy(kept->bytes, step->bytes.data, kept->size);
    }
    if (step->kind == STEP_REQUEST_HEAD) {
        stpcpy(stpcpy(kept->bytes + kept->size, step->method) + 1, step->target);
    }
    *(transcript->first ? &transcript->last->next : &transcript->first) = kept;
    transcript->last = kept;
    return true;
}

void transcript_drop_first(struct transcript *transcript) {
    struct kept_step *first = transcript->first;
    transcript->first = first->next;
    free(first);
}

void transcript_clear(struct transcript *transcript) {
    while (transcript->first) {
        transcript_drop_first(transcript);
    }
}

bool step_walk_next(struct step_walk *walk) {
    const struct kept_step *kept = walk->next;
    if (!kept) {
        return false;
    }
    walk->next = kept->next;
    walk->step = (struct step){
        .kind = kept->kind,
        .time = kept->time,
        .proxy_delay = kept->proxy_delay,
        .bytes = {kept->bytes, kept->size},
        .line = kept->line,
        .status = kept->status,
        .has_content_length = kept->has_content_length,
        .ending = kept->ending,
    };
    if (kept->kind == STEP_REQUEST_HEAD) {
        walk->step.method = kept->bytes + kept->size;
        walk->step.target = strchr(walk->step.method, '\0') + 1;
    }
    return true;
}
