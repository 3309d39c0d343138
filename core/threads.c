#include "core/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_BUCKETS = 1 << 20,
    /* Agents that share a slot share their doubts, which can only hide a finding. */
    AGENT_SLOTS = 251,
    /* With more turns than this lagging, any thread is taken to have one among them. */
    MAX_LAGGING_SEARCHED = 1024,
};

struct thread {
    fingerprint id;
    LIST_ENTRY(thread) in_bucket;
    TAILQ_ENTRY(thread) by_age;
    agui_time used_at;
    uint64_t last_turn;
    struct thread_notes notes;
    size_t runs_added;
    fingerprint runs[THREAD_MAX_RUNS];
};

LIST_HEAD(bucket, thread);

struct agui_threads {
    pthread_mutex_t lock;
    struct hash_key hash_key;
    agui_time lifetime;
    size_t max_count;
    size_t count;
    uint64_t last_turn;
    uint64_t last_forgotten_turn;
    uint64_t last_doubted_turns[AGENT_SLOTS];
    LIST_HEAD(, turn) lagging;
    atomic_size_t lagging_count; /* may be read without the lock */
    TAILQ_HEAD(, thread) by_age; /* oldest first */
    size_t bucket_count;
    struct bucket buckets[];
};

struct thread_notes thread_notes_empty(void) {
    struct buffer empty = buffer_with_limit(THREAD_MAX_NOTES * sizeof(struct thread_note));
    return (struct thread_notes){.interrupts = empty, .encrypted = empty};
}

void thread_notes_fini(struct thread_notes *notes) {
    buffer_fini(&notes->interrupts);
    buffer_fini(&notes->encrypted);
    *notes = thread_notes_empty();
}

static void move_notes(struct thread_notes *to, struct thread_notes *from) {
    thread_notes_fini(to);
    *to = *from;
    *from = thread_notes_empty();
}

bool notes_add(struct buffer *notes, struct thread_note note) {
    return buffer_append(notes, (struct slice){(const char *)&note, sizeof note});
}

const struct thread_note *notes_find(const struct buffer *notes, fingerprint id) {
    const struct thread_note *all = (const struct thread_note *)notes->data;
    for (size_t i = 0; i < notes_count(notes); i++) {
        if (all[i].id == id) {
            return &all[i];
        }
    }
    return NULL;
}

agui_threads *agui_threads_new(size_t max_threads, agui_time lifetime,
                               const unsigned char key[16]) {
    size_t bucket_count = (max_threads < MAX_BUCKETS ? max_threads : MAX_BUCKETS) + 1;
    agui_threads *threads = calloc(1, sizeof *threads + bucket_count * sizeof(struct bucket));
    if (!threads) {
        return NULL;
    }
    pthread_mutex_init(&threads->lock, NULL);
    memcpy(&threads->hash_key, key, sizeof threads->hash_key);
    threads->lifetime = lifetime;
    threads->max_count = max_threads;
    threads->bucket_count = bucket_count;
    TAILQ_INIT(&threads->by_age);
    return threads;
}

/* Forgets the oldest threads: all beyond `keep`, and all that were last used before `cutoff`. */
static void forget_oldest(agui_threads *threads, size_t keep, agui_time cutoff) {
    struct thread *oldest = TAILQ_FIRST(&threads->by_age);
    while (oldest && (threads->count > keep || oldest->used_at < cutoff)) {
        struct thread *next = TAILQ_NEXT(oldest, by_age);
        if (oldest->last_turn > threads->last_forgotten_turn) {
            threads->last_forgotten_turn = oldest->last_turn;
        }
        LIST_REMOVE(oldest, in_bucket);
        TAILQ_REMOVE(&threads->by_age, oldest, by_age);
        thread_notes_fini(&oldest->notes);
        free(oldest);
        threads->count--;
        oldest = next;
    }
}

void agui_threads_free(agui_threads *threads) {
    if (threads) {
        forget_oldest(threads, 0, 0);
        pthread_mutex_destroy(&threads->lock);
        free(threads);
    }
}

const struct hash_key *threads_hash_key(const agui_threads *threads) {
    return &threads->hash_key;
}

static struct thread *find(agui_threads *threads, fingerprint id) {
    struct thread *thread = LIST_FIRST(&threads->buckets[id % threads->bucket_count]);
    while (thread && thread->id != id) {
        thread = LIST_NEXT(thread, in_bucket);
    }
    return thread;
}

static struct thread *add(agui_threads *threads, fingerprint id) {
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread) {
        thread->id = id;
        thread->notes = thread_notes_empty();
        LIST_INSERT_HEAD(&threads->buckets[id % threads->bucket_count], thread, in_bucket);
        TAILQ_INSERT_TAIL(&threads->by_age, thread, by_age);
        threads->count++;
    }
    return thread;
}

static void touch(agui_threads *threads, struct thread *thread, agui_time now) {
    thread->used_at = now;
    TAILQ_REMOVE(&threads->by_age, thread, by_age);
    TAILQ_INSERT_TAIL(&threads->by_age, thread, by_age);
}

static void set_lagging(agui_threads *threads, struct turn *turn, bool is_lagging) {
    if (is_lagging && !turn->is_lagging) {
        LIST_INSERT_HEAD(&threads->lagging, turn, among_lagging);
        threads->lagging_count++;
    } else if (!is_lagging && turn->is_lagging) {
        LIST_REMOVE(turn, among_lagging);
        threads->lagging_count--;
    }
    turn->is_lagging = is_lagging;
}

/* The thread's fingerprint is keyed, so no peer can make two pairs agree. */
static fingerprint on_agent(const struct turn *turn, fingerprint thread) {
    return thread ? thread ^ turn->agent : 0;
}

static void reserve(agui_threads *threads, struct turn *turn, fingerprint thread) {
    turn->thread = on_agent(turn, thread);
    turn->number = ++threads->last_turn;
    turn->stage = TURN_UNREAD;
    set_lagging(threads, turn, true);
}

void threads_reserve_turn(agui_threads *threads, struct turn *turn, fingerprint thread) {
    pthread_mutex_lock(&threads->lock);
    if (turn->stage == TURN_NEW) {
        reserve(threads, turn, thread);
    }
    pthread_mutex_unlock(&threads->lock);
}

void threads_note_lag(agui_threads *threads, struct turn *turn) {
    pthread_mutex_lock(&threads->lock);
    if (turn->stage == TURN_NEW) {
        reserve(threads, turn, 0);
    } else if (turn->stage != TURN_OVER) {
        turn->has_ended = true;
        set_lagging(threads, turn, true);
    }
    pthread_mutex_unlock(&threads->lock);
}

bool threads_have_lag(const agui_threads *threads) {
    return threads->lagging_count > 0;
}

/* Whether a turn that lags may be the one before this, given the thread's last known turn. */
static bool follows_lag(const agui_threads *threads, const struct turn *turn, uint64_t last_turn) {
    if (threads->lagging_count > MAX_LAGGING_SEARCHED) {
        return true;
    }
    const struct turn *other = NULL;
    LIST_FOREACH(other, &threads->lagging, among_lagging) {
        if (other->number >= last_turn && other->number < turn->number &&
            other->agent == turn->agent &&
            (other->thread == turn->thread || !other->thread || !turn->thread)) {
            return true;
        }
    }
    return false;
}

bool threads_lag_on(agui_threads *threads, const struct turn *turn, fingerprint thread) {
    struct turn next = {
        .agent = turn->agent, .thread = on_agent(turn, thread), .number = UINT64_MAX};
    pthread_mutex_lock(&threads->lock);
    const struct thread *found = find(threads, next.thread);
    bool lags = follows_lag(threads, &next, found ? found->last_turn : 0);
    pthread_mutex_unlock(&threads->lock);
    return lags;
}

static enum turn_order order_of(const agui_threads *threads, const struct turn *turn,
                                const struct thread *thread) {
    if (turn->number < (thread ? thread->last_turn : threads->last_forgotten_turn)) {
        return TURN_TOO_LATE;
    }
    return follows_lag(threads, turn, thread ? thread->last_turn : 0) ? TURN_TOO_EARLY
                                                                      : TURN_IN_ORDER;
}

static bool notes_hold(const agui_threads *threads, const struct turn *turn,
                       const struct thread *thread, agui_time asked_at) {
    return thread->used_at <= asked_at &&
           thread->last_turn > threads->last_doubted_turns[turn->agent % AGENT_SLOTS];
}

enum turn_order threads_take(agui_threads *threads, struct turn *turn, fingerprint thread,
                             agui_time now, struct thread_notes *notes) {
    pthread_mutex_lock(&threads->lock);
    forget_oldest(threads, threads->max_count, now - threads->lifetime);
    turn->thread = on_agent(turn, thread);
    turn->number = turn->number ? turn->number : ++threads->last_turn;
    turn->stage = TURN_OPEN;
    set_lagging(threads, turn, turn->has_ended);
    struct thread *found = find(threads, turn->thread);
    enum turn_order order = order_of(threads, turn, found);
    if (order != TURN_TOO_LATE && (found || (found = add(threads, turn->thread)))) {
        if (order == TURN_IN_ORDER && notes_hold(threads, turn, found, now)) {
            move_notes(notes, &found->notes);
        } else {
            thread_notes_fini(&found->notes);
        }
        found->last_turn = turn->number;
        touch(threads, found, now);
    }
    forget_oldest(threads, threads->max_count, INT64_MIN);
    pthread_mutex_unlock(&threads->lock);
    return order;
}

void threads_add_run(agui_threads *threads, const struct turn *turn, fingerprint run) {
    pthread_mutex_lock(&threads->lock);
    struct thread *found = find(threads, turn->thread);
    if (found) {
        found->runs[found->runs_added++ % THREAD_MAX_RUNS] = run;
    }
    pthread_mutex_unlock(&threads->lock);
}

bool threads_has_run(agui_threads *threads, const struct turn *turn, fingerprint run) {
    pthread_mutex_lock(&threads->lock);
    const struct thread *found = find(threads, turn->thread);
    bool has_run = false;
    /* Once a later turn has begun, the run may be that one's. */
    for (size_t i = 0; found && found->last_turn == turn->number && i < THREAD_MAX_RUNS; i++) {
        has_run |= found->runs[i] == run;
    }
    pthread_mutex_unlock(&threads->lock);
    return has_run;
}

void threads_put(agui_threads *threads, const struct turn *turn, agui_time now,
                 struct thread_notes *notes) {
    pthread_mutex_lock(&threads->lock);
    struct thread *found = find(threads, turn->thread);
    if (found && found->last_turn == turn->number) {
        touch(threads, found, now);
        move_notes(&found->notes, notes);
        found->notes.remembered = true;
    }
    pthread_mutex_unlock(&threads->lock);
}

void threads_doubt_agent(agui_threads *threads, const struct turn *turn) {
    pthread_mutex_lock(&threads->lock);
    threads->last_doubted_turns[turn->agent % AGENT_SLOTS] = threads->last_turn;
    pthread_mutex_unlock(&threads->lock);
}

void threads_end_turn(agui_threads *threads, struct turn *turn) {
    pthread_mutex_lock(&threads->lock);
    turn->stage = TURN_OVER;
    set_lagging(threads, turn, false);
    pthread_mutex_unlock(&threads->lock);
}
