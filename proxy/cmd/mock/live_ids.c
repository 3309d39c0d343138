#include "proxy/cmd/mock/live_ids.h"

#include "core/redact/new_ids.h"

#include <stdlib.h>

/* Each change has two texts, for ids that are written with escapes. */
struct change_list {
    struct id_change *changes;
    struct buffer *texts;
    size_t count;
    size_t text_count;
};

static struct slice text_of(struct change_list *list, struct jvalue string) {
    struct buffer *text = &list->texts[list->text_count++];
    *text = buffer_with_limit(SIZE_MAX);
    return jvalue_text(string, text);
}

static void add(struct change_list *list, enum id_kind kind, struct jvalue old, struct slice new) {
    if (new.size &&new.size <= MAX_ID_BYTES) {
        list->changes[list->count++] = (struct id_change){kind, text_of(list, old), new};
    }
}

/* The client holds what those runs said under the ids that they had here. */
static void add_earlier_runs(struct change_list *list, const struct thread_runs *earlier) {
    for (size_t i = 0; i < REMEMBERED_RUNS; i++) {
        const struct played_run *run = &earlier->latest_first[i];
        if (run->recorded && run->recorded->question.run) {
            add(list, ID_RUN, run->recorded->question.run_id,
                (struct slice){run->live_id, run->live_id_size});
        }
    }
}

static struct jwalk last_messages(const struct question *question, size_t count) {
    struct jwalk walk = jwalk_items(question->messages);
    for (size_t skipped = 0; skipped + count < question->message_count; skipped++) {
        jwalk_next(&walk);
    }
    return walk;
}

/* An agent may echo the request's messages. Under their old ids, the client would show them twice.
 * The lists are paired from their ends. */
static void add_messages(struct change_list *list, const struct question *recorded,
                         const struct question *live, size_t count) {
    struct jwalk old = last_messages(recorded, count);
    struct jwalk new = last_messages(live, count);
    while (jwalk_next(&old) && jwalk_next(&new)) {
        struct jvalue old_id = jvalue_if(jvalue_get(old.value, "id"), J_STRING);
        if (jvalue_exists(old_id) && slice_equal(JVALUE_PREFIX(jvalue_get(old.value, "role")),
                                                 JVALUE_PREFIX(jvalue_get(new.value, "role")))) {
            add(list, ID_MESSAGE, old_id, text_of(list, jvalue_get(new.value, "id")));
        }
    }
}

void script_with_live_ids(struct script *script, const struct saved_exchange *recorded,
                          const struct question *live, const struct thread_runs *earlier) {
    const struct question *old = &recorded->question;
    size_t pairs =
        old->message_count < live->message_count ? old->message_count : live->message_count;
    size_t most = 2 + REMEMBERED_RUNS + pairs;
    struct change_list list = {.changes = calloc(most, sizeof *list.changes),
                               .texts = calloc(2 * most, sizeof *list.texts)};
    script->keeps_cors = recorded->script.keeps_cors;
    script->has_failed = !list.changes || !list.texts;
    if (!script->has_failed) {
        add(&list, ID_THREAD, old->thread_id, text_of(&list, live->thread_id));
        add(&list, ID_RUN, old->run_id, text_of(&list, live->run_id));
        add_earlier_runs(&list, earlier);
        add_messages(&list, old, live, pairs);
        script->has_failed = !response_with_new_ids(&recorded->script.steps, list.changes,
                                                    list.count, &script->steps);
    }
    for (size_t i = 0; i < list.text_count; i++) {
        script->has_failed |= list.texts[i].status != BUFFER_OK;
        buffer_fini(&list.texts[i]);
    }
    free(list.changes);
    free(list.texts);
}
