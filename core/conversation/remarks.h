/* The findings of a conversation whose text is kept, and which message each concerns. A finding may
 * come long after its event, so what each event was about is noted too. */
#pragma once

#include "core/conversation/chat.h"

struct remark {
    STAILQ_ENTRY(remark) link;
    agui_finding finding;
    bool had_event_type; /* the copy has none */
    size_t size;
    char strings[]; /* the message, then the pointer */
};

/* It must not move. All that it holds is charged to the chat. */
struct remarks {
    STAILQ_HEAD(, remark) list;
    size_t count;
    struct growing subjects; /* of struct subject, in the order of events */
};

void remarks_init(struct remarks *remarks);
void remarks_fini(struct chat *chat, struct remarks *remarks);

/* Copies the finding. */
void remarks_add(struct chat *chat, struct remarks *remarks, const agui_finding *finding);

enum { WHOLE_EVENT = -1 };

/* The event being applied, or else the request, is about `id`: as a whole, or in the message at
 * `position` of its list. Positions must rise. */
void remarks_add_subject(struct chat *chat, struct remarks *remarks, int64_t position,
                         const struct chat_id *id);

/* The id of a message or call that the client still holds, or NULL. */
const struct chat_id *remarks_find_subject(const struct chat *chat, const struct remarks *remarks,
                                           const agui_finding *finding);
