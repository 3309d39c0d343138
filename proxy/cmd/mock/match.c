#include "proxy/cmd/mock/match.h"

/* Of two exchanges the better one has the greater member, at the first where they differ. */
enum { BY_FIT, BY_REQUEST, BY_CALL, BY_IDS, BY_THREAD, BY_ORDER, RANKS };

static bool asks_the_same(const struct saved_exchange *recorded, const struct question *live) {
    return !recorded->question.method || strcmp(recorded->question.action, live->action) == 0 ||
           (recorded->answers_runs && question_is_run(live));
}

/* If so, the path tells agents apart. If not, the frontend merely calls another URL. */
static bool knows_agent(const struct collection *collection, const struct question *live) {
    for (size_t i = 0; i < collection->count; i++) {
        const struct saved_exchange *recorded = &collection->items[i];
        if (recorded->question.agent == live->agent && asks_the_same(recorded, live)) {
            return true;
        }
    }
    return false;
}

static enum fit fit_of(const struct saved_exchange *recorded, const struct question *live,
                       const struct saved_exchange *previous) {
    const struct question *question = &recorded->question;
    if (jvalue_exists(question->messages) && jvalue_exists(live->messages)) {
        if (question->conversation == live->conversation) {
            return FIT_CONVERSATION;
        }
        if (question->last_words == live->last_words) {
            return FIT_LAST_MESSAGE;
        }
    }
    /* A thread that turns to another agent has not been through that one's exchanges. */
    bool is_ahead = !previous || recorded > previous ||
                    (question->agent == live->agent && previous->question.agent != live->agent);
    return is_ahead || recorded->is_reusable ? FIT_NEXT_IN_ORDER : FIT_ALL_PLAYED;
}

/* Greatest for the exchange after `last`, and least for `last` itself. */
static size_t nearness(const struct collection *collection, const struct saved_exchange *recorded,
                       const struct saved_exchange *last) {
    size_t count = collection->count;
    size_t next = last ? (size_t)(last - collection->items) + 1 : 0;
    return count - ((size_t)(recorded - collection->items) + count - next) % count;
}

static void rank(const struct collection *collection, const struct saved_exchange *recorded,
                 const struct question *live, struct progress_so_far played, size_t ranks[RANKS]) {
    const struct question *question = &recorded->question;
    const struct saved_exchange *previous = played.on_thread;
    ranks[BY_FIT] = fit_of(recorded, live, previous);
    ranks[BY_REQUEST] = !question_is_run(live) && question->method;
    /* Many tools give the same result, but the id of a call is the recorded agent's. */
    ranks[BY_CALL] =
        ranks[BY_FIT] == FIT_LAST_MESSAGE && question->answered_call == live->answered_call;
    if (previous) {
        /* Recorded threads may be interleaved, and a live one keeps to its own. */
        ranks[BY_THREAD] = recorded > previous && question->thread == previous->question.thread;
        ranks[BY_ORDER] = nearness(collection, recorded, previous);
    } else {
        /* New threads take turns at the recorded ones, so that each of those can be reached. */
        ranks[BY_IDS] = ranks[BY_FIT] == FIT_CONVERSATION && question->thread == live->thread &&
                        question->run == live->run;
        ranks[BY_THREAD] = recorded->opens_thread;
        ranks[BY_ORDER] =
            nearness(collection, recorded, recorded->opens_thread ? played.last_opening : NULL);
    }
}

static bool is_better(const size_t ranks[RANKS], const size_t best[RANKS]) {
    size_t i = 0;
    while (i + 1 < RANKS && ranks[i] == best[i]) {
        i++;
    }
    return ranks[i] > best[i];
}

struct match match_find(const struct collection *collection, const struct question *live,
                        struct progress_so_far played) {
    bool goes_by_agent = knows_agent(collection, live);
    const struct saved_exchange *chosen = NULL;
    size_t best[RANKS] = {0};
    for (size_t i = 0; i < collection->count; i++) {
        const struct saved_exchange *recorded = &collection->items[i];
        const struct question *question = &recorded->question;
        bool is_for_other = goes_by_agent && question->method && question->agent != live->agent;
        if (is_for_other || !asks_the_same(recorded, live)) {
            continue;
        }
        size_t ranks[RANKS] = {0};
        rank(collection, recorded, live, played, ranks);
        if (is_better(ranks, best)) {
            memcpy(best, ranks, sizeof best);
            chosen = recorded;
        }
    }
    enum fit fit = (enum fit)best[BY_FIT];
    return (struct match){fit, fit >= FIT_NEXT_IN_ORDER ? chosen : NULL};
}
