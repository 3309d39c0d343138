#include "core/thread_memory/thread_memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_BUCKETS = 1 << 20,
    /* Agents whose names share a slot are doubted together, which can only hide a finding. */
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

void thread_notes_fini(struct thread_notes *notes) {
    buffer_fini(&notes->interrupts);
    buffer_fini(&notes->encrypted);
    buffer_fini(&notes->trail.marks);
    *notes = (struct thread_notes){0};
}

static void move_notes(struct thread_notes *to, struct thread_notes *from) {
    thread_notes_fini(to);
    *to = *from;
    *from = (struct thread_notes){0};
}

bool notes_add(struct buffer *notes, struct thread_note note) {
    notes->limit = THREAD_MAX_NOTES * sizeof note;
    return buffer_append(notes, BYTES_OF(note));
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
    agui_threads *memory = calloc(1, sizeof *memory + bucket_count * sizeof(struct bucket));
    if (!memory) {
        return NULL;
    }
    pthread_mutex_init(&memory->lock, NULL);
    memcpy(&memory->hash_key, key, sizeof memory->hash_key);
    memory->lifetime = lifetime;
    memory->max_count = max_threads;
    memory->bucket_count = bucket_count;
    TAILQ_INIT(&memory->by_age);
    return memory;
}

/* Forgets the oldest threads: all beyond `keep`, and all that were last used before `cutoff`. */
static void forget_oldest(agui_threads *memory, size_t keep, agui_time cutoff) {
    struct thread *oldest = TAILQ_FIRST(&memory->by_age);
    while (oldest && (memory->count > keep || oldest->used_at < cutoff)) {
        struct thread *next = TAILQ_NEXT(oldest, by_age);
        if (oldest->last_turn > memory->last_forgotten_turn) {
            memory->last_forgotten_turn = oldest->last_turn;
        }
        LIST_REMOVE(oldest, in_bucket);
        TAILQ_REMOVE(&memory->by_age, oldest, by_age);
        thread_notes_fini(&oldest->notes);
        free(oldest);
        memory->count--;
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

const struct hash_key *thread_memory_hash_key(const agui_threads *memory) {
    return &memory->hash_key;
}

static struct thread *find(agui_threads *memory, fingerprint id) {
    struct thread *thread = LIST_FIRST(&memory->buckets[id % memory->bucket_count]);
    while (thread && thread->id != id) {
        thread = LIST_NEXT(thread, in_bucket);
    }
    return thread;
}

static struct thread *add(agui_threads *memory, fingerprint id) {
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread) {
        thread->id = id;
        LIST_INSERT_HEAD(&memory->buckets[id % memory->bucket_count], thread, in_bucket);
        TAILQ_INSERT_TAIL(&memory->by_age, thread, by_age);
        memory->count++;
    }
    return thread;
}

static void touch(agui_threads *memory, struct thread *thread, agui_time now) {
    thread->used_at = now;
    TAILQ_REMOVE(&memory->by_age, thread, by_age);
    TAILQ_INSERT_TAIL(&memory->by_age, thread, by_age);
}

static void set_lagging(agui_threads *memory, struct turn *turn, bool is_lagging) {
    if (is_lagging && !turn->is_lagging) {
        LIST_INSERT_HEAD(&memory->lagging, turn, among_lagging);
        memory->lagging_count++;
    } else if (!is_lagging && turn->is_lagging) {
        LIST_REMOVE(turn, among_lagging);
        memory->lagging_count--;
    }
    turn->is_lagging = is_lagging;
}

/* One id for agent and thread. The latter's fingerprint is keyed, so no peer can cause a clash. */
static fingerprint on_agent(const struct turn *turn, fingerprint thread) {
    return thread ? thread ^ turn->agent : 0;
}

static void reserve(agui_threads *memory, struct turn *turn, fingerprint thread) {
    turn->thread = on_agent(turn, thread);
    turn->number = ++memory->last_turn;
    turn->stage = TURN_UNREAD;
    set_lagging(memory, turn, true);
}

void thread_memory_reserve_turn(agui_threads *memory, struct turn *turn, fingerprint thread) {
    pthread_mutex_lock(&memory->lock);
    if (turn->stage == TURN_NEW) {
        reserve(memory, turn, thread);
    }
    pthread_mutex_unlock(&memory->lock);
}

void thread_memory_note_lag(agui_threads *memory, struct turn *turn) {
    pthread_mutex_lock(&memory->lock);
    if (turn->stage == TURN_NEW) {
        reserve(memory, turn, 0);
    } else if (turn->stage != TURN_OVER) {
        turn->has_ended = true;
        set_lagging(memory, turn, true);
    }
    pthread_mutex_unlock(&memory->lock);
}

bool thread_memory_has_lag(const agui_threads *memory) {
    return memory->lagging_count > 0;
}

/* Whether a turn that lags may be the one before this, given the thread's last known turn. */
static bool follows_lag(const agui_threads *memory, const struct turn *turn, uint64_t last_turn) {
    if (memory->lagging_count > MAX_LAGGING_SEARCHED) {
        return true;
    }
    const struct turn *other = NULL;
    LIST_FOREACH(other, &memory->lagging, among_lagging) {
        if (other->number >= last_turn && other->number < turn->number &&
            other->agent == turn->agent &&
            (other->thread == turn->thread || !other->thread || !turn->thread)) {
            return true;
        }
    }
    return false;
}

bool thread_memory_lags_on(agui_threads *memory, const struct turn *turn, fingerprint thread) {
    struct turn next = {
        .agent = turn->agent, .thread = on_agent(turn, thread), .number = UINT64_MAX};
    pthread_mutex_lock(&memory->lock);
    const struct thread *found = find(memory, next.thread);
    bool lags = follows_lag(memory, &next, found ? found->last_turn : 0);
    pthread_mutex_unlock(&memory->lock);
    return lags;
}

static enum turn_order order_of(const agui_threads *memory, const struct turn *turn,
                                const struct thread *thread) {
    if (turn->number < (thread ? thread->last_turn : memory->last_forgotten_turn)) {
        return TURN_TOO_LATE;
    }
    return follows_lag(memory, turn, thread ? thread->last_turn : 0) ? TURN_TOO_EARLY
                                                                     : TURN_IN_ORDER;
}

static bool notes_hold(const agui_threads *memory, const struct turn *turn,
                       const struct thread *thread, agui_time asked_at) {
    return thread->used_at <= asked_at &&
           thread->last_turn > memory->last_doubted_turns[turn->agent % AGENT_SLOTS];
}

enum turn_order thread_memory_take(agui_threads *memory, struct turn *turn, fingerprint thread,
                                   agui_time now, struct thread_notes *notes) {
    pthread_mutex_lock(&memory->lock);
    forget_oldest(memory, memory->max_count, now - memory->lifetime);
    turn->thread = on_agent(turn, thread);
    turn->number = turn->number ? turn->number : ++memory->last_turn;
    turn->stage = TURN_OPEN;
    set_lagging(memory, turn, turn->has_ended);
    struct thread *found = find(memory, turn->thread);
    enum turn_order order = order_of(memory, turn, found);
    if (order != TURN_TOO_LATE && (found || (found = add(memory, turn->thread)))) {
        if (order == TURN_IN_ORDER && notes_hold(memory, turn, found, now)) {
            move_notes(notes, &found->notes);
        } else {
            thread_notes_fini(&found->notes);
        }
        found->last_turn = turn->number;
        touch(memory, found, now);
    }
    forget_oldest(memory, memory->max_count, INT64_MIN);
    pthread_mutex_unlock(&memory->lock);
    return order;
}

struct thread_glimpse thread_memory_glimpse(agui_threads *memory, const struct turn *turn,
                                            fingerprint thread, agui_time now) {
    struct turn next = {
        .agent = turn->agent, .thread = on_agent(turn, thread), .number = UINT64_MAX};
    struct thread_glimpse glimpse = {0};
    pthread_mutex_lock(&memory->lock);
    const struct thread *found = find(memory, next.thread);
    if (found && found->used_at >= now - memory->lifetime && notes_hold(memory, turn, found, now) &&
        !follows_lag(memory, &next, found->last_turn)) {
        glimpse = (struct thread_glimpse){found->notes.remembered, found->notes.trail.question,
                                          found->notes.answered};
    }
    pthread_mutex_unlock(&memory->lock);
    return glimpse;
}

void thread_memory_add_run(agui_threads *memory, const struct turn *turn, fingerprint run) {
    pthread_mutex_lock(&memory->lock);
    struct thread *found = find(memory, turn->thread);
    if (found) {
        found->runs[found->runs_added++ % THREAD_MAX_RUNS] = run;
    }
    pthread_mutex_unlock(&memory->lock);
}

bool thread_memory_has_run(agui_threads *memory, const struct turn *turn, fingerprint run) {
    pthread_mutex_lock(&memory->lock);
    const struct thread *found = find(memory, turn->thread);
    bool has_run = false;
    /* Once a later turn has begun, the run may be that one's. */
    for (size_t i = 0; found && found->last_turn == turn->number && i < THREAD_MAX_RUNS; i++) {
        has_run |= found->runs[i] == run;
    }
    pthread_mutex_unlock(&memory->lock);
    return has_run;
}

void thread_memory_put(agui_threads *memory, const struct turn *turn, agui_time now,
                       struct thread_notes *notes) {
    pthread_mutex_lock(&memory->lock);
    struct thread *found = find(memory, turn->thread);
    if (found && found->last_turn == turn->number) {
        touch(memory, found, now);
        move_notes(&found->notes, notes);
        found->notes.remembered = true;
    }
    pthread_mutex_unlock(&memory->lock);
}

void thread_memory_doubt_agent(agui_threads *memory, const struct turn *turn) {
    pthread_mutex_lock(&memory->lock);
    memory->last_doubted_turns[turn->agent % AGENT_SLOTS] = memory->last_turn;
    pthread_mutex_unlock(&memory->lock);
}

void thread_memory_end_turn(agui_threads *memory, struct turn *turn) {
    if (!memory) {
        return;
    }
    pthread_mutex_lock(&memory->lock);
    turn->stage = TURN_OVER;
    set_lagging(memory, turn, false);
    pthread_mutex_unlock(&memory->lock);
}
