#include "core/conversation/remarks.h"

#include <stdlib.h>

/* A row of events that are all about one id, or one message of an event's list. */
struct subject {
    int64_t first_event;
    int64_t last_event;
    int64_t position;
    const struct chat_id *id;
};

void remarks_init(struct remarks *remarks) {
    *remarks = (struct remarks){0};
    STAILQ_INIT(&remarks->list);
}

void remarks_fini(struct chat *chat, struct remarks *remarks) {
    for (struct remark *next, *at = STAILQ_FIRST(&remarks->list); at; at = next) {
        next = STAILQ_NEXT(at, link);
        chat_free(chat, at, at->size);
    }
    chat_free(chat, remarks->subjects.data, remarks->subjects.capacity);
}

void remarks_add(struct chat *chat, struct remarks *remarks, const agui_finding *finding) {
    const char *pointer = finding->pointer ? finding->pointer : "";
    size_t message_size = strlen(finding->message) + 1;
    size_t pointer_size = strlen(pointer) + 1;
    size_t size = sizeof(struct remark) + message_size + pointer_size;
    struct remark *remark = chat_alloc(chat, size);
    if (!remark) {
        return;
    }
    remark->size = size;
    remark->finding = *finding;
    remark->had_event_type = finding->event_type != NULL;
    remark->finding.message = memcpy(remark->strings, finding->message, message_size);
    remark->finding.pointer = memcpy(remark->strings + message_size, pointer, pointer_size);
    remark->finding.event_type = remark->finding.thread_id = remark->finding.run_id = NULL;
    STAILQ_INSERT_TAIL(&remarks->list, remark, link);
    remarks->count++;
}

static size_t count_subjects(const struct remarks *remarks) {
    return remarks->subjects.size / sizeof(struct subject);
}

void remarks_add_subject(struct chat *chat, struct remarks *remarks, int64_t position,
                         const struct chat_id *id) {
    int64_t event = chat->ctx->stage == STAGE_EVENTS ? chat->ctx->place.index : NO_EVENT;
    struct subject *subjects = remarks->subjects.data;
    struct subject *last = remarks->subjects.size ? &subjects[count_subjects(remarks) - 1] : NULL;
    if (last && last->id == id && position == WHOLE_EVENT && last->position == WHOLE_EVENT &&
        event <= last->last_event + 1) {
        last->last_event = event;
    } else if (id) {
        struct subject subject = {event, event, position, id};
        chat_append_bytes(chat, &remarks->subjects, BYTES_OF(subject));
    }
}

static const struct chat_id *if_shown(const struct chat_id *id) {
    return id && (id->message || id->call) ? id : NULL;
}

static int compare_subjects(const void *wanted, const void *candidate) {
    const struct subject *a = wanted;
    const struct subject *b = candidate;
    return a->first_event < b->first_event ? -1
           : a->first_event > b->last_event
               ? 1
               : (a->position > b->position) - (a->position < b->position);
}

static const struct chat_id *subject_at(const struct remarks *remarks, int64_t event,
                                        int64_t position) {
    const struct subject *found =
        remarks->subjects.size
            ? bsearch(&(struct subject){event, event, position, NULL}, remarks->subjects.data,
                      count_subjects(remarks), sizeof *found, compare_subjects)
            : NULL;
    return found ? if_shown(found->id) : NULL;
}

static int64_t position_in(const char *pointer) {
    static const char list[] = "/messages/";
    const char *found = strstr(pointer, list);
    return found ? strtoll(found + strlen(list), NULL, 10) : WHOLE_EVENT;
}

/* A finding names ids as show() writes them: after a blank, and in single quotes. */
static const struct chat_id *first_named(const struct chat *chat, const char *message) {
    const struct chat_id *id = NULL;
    for (const char *end, *start = message;
         !id && (start = strstr(start, " '")) && (end = strchr(start + 2, '\'')); start = end) {
        struct entry probe = table_probe(&chat->ctx->hash_key, 0, slice_between(start + 2, end));
        id = if_shown(table_find(&chat->ids, &probe));
    }
    return id;
}

const struct chat_id *remarks_find_subject(const struct chat *chat, const struct remarks *remarks,
                                           const agui_finding *finding) {
    const struct chat_id *id =
        subject_at(remarks, finding->event_index, position_in(finding->pointer));
    id = id ? id : subject_at(remarks, finding->related_event_index, WHOLE_EVENT);
    return id ? id : first_named(chat, finding->message);
}
