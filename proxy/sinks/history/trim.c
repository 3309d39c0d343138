#include "proxy/sinks/history/trim.h"

#include "proxy/system/clock.h"

enum {
    PAGE_BYTES = 4096,
    FETCHED = 128,
    HEALTHY_SHARE = 10, /* healthy exchanges keep a tenth, so that a fix can be seen to work */
    OPEN_SHARE = 4,
    SLACK_SHARE = 32, /* of the limit is kept as free pages, for the next batch */
    STEP_SHARE = 1024,
};

/* The oldest exchanges of a group, of which those from `next` are still there. */
struct oldest {
    size_t next;
    size_t count;
    struct {
        int64_t id;
        int64_t bytes;
    } items[FETCHED];
};

struct trimming {
    struct store *store;
    struct sql *sql;
    int64_t allowance;
    struct oldest oldest[GROUP_OPEN];
};

static int64_t oldest_allowed(const struct store *store) {
    return clock_read(CLOCK_REALTIME) - store->limits.age;
}

/* How much further to go once a limit is passed. Each deletion changes a page of every index, and
 * in a file many at once share the writing of those pages. */
static int64_t step_of(const struct store *store, int64_t limit) {
    return store->database.is_file ? limit / STEP_SHARE : 0;
}

static void fetch_oldest(struct trimming *trimming, enum group group, int64_t before) {
    struct oldest *oldest = &trimming->oldest[group];
    oldest->next = oldest->count = 0;
    sqlite3_stmt *rows = QUERY(trimming->sql,
                               "SELECT id, bytes FROM kinds CROSS JOIN exchanges USING (kind) "
                               "WHERE group_name = ? AND id < ? ORDER BY id LIMIT ?",
                               TEXT(group_name(group)), NUMBER(before), NUMBER(FETCHED));
    for (; sql_next(trimming->sql, rows); oldest->count++) {
        oldest->items[oldest->count].id = sqlite3_column_int64(rows, 0);
        oldest->items[oldest->count].bytes = sqlite3_column_int64(rows, 1);
    }
}

/* Deletes the group's oldest exchange if it began before that time. Returns its bytes, or 0. */
static int64_t drop_oldest(struct trimming *trimming, enum group group, int64_t before) {
    struct oldest *oldest = &trimming->oldest[group];
    if (oldest->next == oldest->count) {
        fetch_oldest(trimming, group, before);
    }
    if (!oldest->count) {
        return 0;
    }
    int64_t bytes = oldest->items[oldest->next].bytes;
    store_delete(trimming->store, oldest->items[oldest->next++].id);
    trimming->store->usages.of[group].exchanges--;
    trimming->store->usages.of[group].bytes -= bytes;
    trimming->allowance--;
    return bytes > 0 ? bytes : 1;
}

static void drop_expired(struct trimming *trimming) {
    const struct store *store = trimming->store;
    int64_t allowed = oldest_allowed(store);
    int64_t before = allowed + step_of(store, store->limits.age);
    int64_t first = RUN(trimming->sql, "SELECT min(id) FROM exchanges", NOTHING);
    for (enum group group = 0; first && first < allowed && group < GROUP_OPEN; group++) {
        while (trimming->allowance > 0 && drop_oldest(trimming, group, before)) {
        }
    }
}

static int64_t amount(struct usage usage, bool by_count) {
    return by_count ? usage.exchanges : usage.bytes;
}

/* Healthy ones before problems. Within each the largest group, so that a flood of one kind cannot
 * push out the others; among equals, the one with the least to show. */
static enum group group_to_give_way(const struct store *store, bool by_count) {
    int64_t healthy = amount(store_usage(store, 0, GROUP_UNFINISHED), by_count);
    int64_t problems = amount(store_usage(store, GROUP_UNFINISHED, GROUP_OPEN), by_count);
    bool takes_healthy = healthy >= problems || (healthy - 1) * (HEALTHY_SHARE - 1) >= problems;
    enum group largest = takes_healthy ? 0 : GROUP_UNFINISHED;
    for (enum group group = largest + 1; group < (takes_healthy ? GROUP_UNFINISHED : GROUP_OPEN);
         group++) {
        if (amount(store->usages.of[group], by_count) >
            amount(store->usages.of[largest], by_count)) {
            largest = group;
        }
    }
    return largest;
}

static bool may_drop_more(const struct trimming *trimming) {
    return trimming->allowance > 0 && !trimming->sql->fault &&
           store_usage(trimming->store, 0, GROUP_OPEN).exchanges > 0;
}

/* Deletes that many exchanges, or bytes. */
static void drop(struct trimming *trimming, int64_t excess, bool by_count) {
    const struct store *store = trimming->store;
    excess += excess > 0 ? step_of(store, amount(store->limits.ended, by_count)) : 0;
    while (excess > 0 && may_drop_more(trimming)) {
        enum group group = group_to_give_way(trimming->store, by_count);
        int64_t bytes = drop_oldest(trimming, group, INT64_MAX);
        excess -= by_count ? bytes > 0 : bytes;
        if (!bytes) {
            trimming->store->usages.of[group] = (struct usage){0};
        }
    }
}

static int64_t whole_bytes(struct sql *sql) {
    return RUN(sql, "PRAGMA main.page_count", NOTHING) * PAGE_BYTES;
}

static int64_t free_bytes(struct sql *sql) {
    return RUN(sql, "PRAGMA main.freelist_count", NOTHING) * PAGE_BYTES;
}

static int64_t excess_bytes(const struct trimming *trimming) {
    struct store *store = trimming->store;
    int64_t limit = store->limits.ended.bytes;
    if (!store->database.is_file) {
        return store_usage(store, 0, GROUP_OPEN).bytes - limit;
    }
    int64_t excess =
        whole_bytes(trimming->sql) - free_bytes(trimming->sql) - (limit - limit / SLACK_SHARE);
    /* Open exchanges cannot make room, so they must not push out more than their share. Pages are
     * seldom less than half full. */
    int64_t open = excess > 0 ? 2 * store_count(store, GROUP_OPEN).bytes : 0;
    return open > limit / OPEN_SHARE ? excess - (open - limit / OPEN_SHARE) : excess;
}

/* After a large batch, or with a limit that is lower than it was. */
static void give_back_pages(const struct trimming *trimming) {
    struct sql *sql = trimming->sql;
    int64_t limit = trimming->store->limits.ended.bytes;
    if (whole_bytes(sql) > limit &&
        (trimming->store->database.is_file || free_bytes(sql) > limit / 2)) {
        RUN(sql, "PRAGMA main.incremental_vacuum", NOTHING);
    }
}

static int64_t payload_bytes(struct sql *sql) {
    return (RUN(sql, "PRAGMA memory.page_count", NOTHING) -
            RUN(sql, "PRAGMA memory.freelist_count", NOTHING)) *
           PAGE_BYTES;
}

static void drop_payloads(const struct trimming *trimming) {
    const struct store *store = trimming->store;
    /* Where the whole history has that limit, it has been kept. */
    bool has_own_limit =
        store->database.is_file || store->limits.ended.bytes > store->limits.payload_bytes;
    while (store->has_payloads && has_own_limit &&
           payload_bytes(trimming->sql) > store->limits.payload_bytes &&
           RUN(trimming->sql,
               "DELETE FROM payloads WHERE id = "
               "(SELECT id FROM payloads ORDER BY problem, id LIMIT 1) RETURNING 1",
               NOTHING)) {
    }
}

bool trim_store(struct store *store, int64_t allowance) {
    struct trimming trimming = {store, &store->database.sql, allowance, {{0}}};
    drop_expired(&trimming);
    drop(&trimming, store_usage(store, 0, GROUP_OPEN).exchanges - store->limits.ended.exchanges,
         true);
    for (int64_t excess; may_drop_more(&trimming) && (excess = excess_bytes(&trimming)) > 0;) {
        drop(&trimming, excess, false);
    }
    give_back_pages(&trimming);
    drop_payloads(&trimming);
    return trimming.allowance > 0;
}

void trim_leftovers(struct store *store) {
    struct sql *sql = &store->database.sql;
    RUN(sql, "DELETE FROM kinds WHERE NOT EXISTS (SELECT 1 FROM exchanges WHERE kind = kinds.kind)",
        NOTHING);
    RUN(sql,
        "DELETE FROM totals WHERE route IN "
        "(SELECT route FROM totals GROUP BY route HAVING max(last_us) < ?)",
        NUMBER(oldest_allowed(store)));
}
