#include "proxy/sinks/history/search.h"

#include "proxy/sinks/history/format.h"
#include "proxy/system/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define SPELL(number) #number
#define SPELLED(number) SPELL(number)

/* Every query takes the same parameters, by these numbers. */
#define ROUTE "?1"
#define SEVERITY "?2"
#define LETS_FAILED_PASS "?3"
#define NEEDS_SYMPTOM "?4"
#define NEEDS_PROBLEM "?5"
#define NEEDS_OPEN "?6"
#define RULE "?7"
#define OUTCOME "?8"
#define THREAD_ID "?9"
#define ID_PART "?10"
#define SINCE "?11"
#define NOW "?12"
#define LAST "?13"
#define FIRST "?14"
#define HASH "?15"
#define MOST "?16"
enum { PLACE_OF_FIRST = 13, PLACE_OF_HASH, PLACE_OF_MOST, PARAMETERS };

/* clang-format off */
#define KIND_PASSES \
    "(severity >= " SEVERITY " OR failed AND " LETS_FAILED_PASS ") " \
    "AND symptom >= " NEEDS_SYMPTOM " AND problem >= " NEEDS_PROBLEM " " \
    "AND (group_name = 'open') >= " NEEDS_OPEN " " \
    "AND (" OUTCOME " IS NULL OR outcome = " OUTCOME ") " \
    "AND (" RULE " IS NULL OR kind_rules IS NULL OR instr(kind_rules, " RULE "))"

#define EXCHANGE_PASSES \
    "(" THREAD_ID " IS NULL OR thread_id = " THREAD_ID ") " \
    "AND (" RULE " IS NULL OR instr(rules, " RULE ")) " \
    "AND (" ID_PART " IS NULL OR instr(request_id, " ID_PART ") OR instr(thread_id, " ID_PART ") " \
    "OR instr(run_id, " ID_PART ") OR instr(trace_id, " ID_PART ") OR earlier_ids NOT NULL AND " \
    "EXISTS (SELECT 1 FROM json_each(earlier_ids) WHERE instr(value, " ID_PART ")))"

#define TIME_PASSES "iif(group_name = 'open', " NOW ", id + duration_us) >= " SINCE

#define KIND_ON_ROUTE_PASSES "(" ROUTE " IS NULL OR route = " ROUTE ") AND " KIND_PASSES
#define IN_RANGE_OF_KIND "id BETWEEN " SINCE " - longest_us AND " LAST
#define NEWEST " ORDER BY id DESC LIMIT " MOST

/* SQLite leaves the inner loop once its rows are older than all that it has, so each further kind
 * costs one lookup. */
#define OF_EACH_KIND(index, condition) \
    "kinds CROSS JOIN exchanges INDEXED BY exchanges_by_" index " USING (kind) " \
    "WHERE " condition KIND_ON_ROUTE_PASSES " AND " IN_RANGE_OF_KIND " " \
    "AND (id >= " SINCE " OR " TIME_PASSES ") AND " EXCHANGE_PASSES NEWEST

static const char BY_KIND[] = "SELECT id FROM " OF_EACH_KIND("kind", "");

#define HAS_KEY(name) name "_key = part << " SPELLED(KEY_HASH_BITS) " | " HASH

#define NEWEST_PART \
    "(SELECT request_key >> " SPELLED(KEY_HASH_BITS) " AS its_part FROM exchanges " \
    "WHERE id <= " LAST " AND its_part != " SPELLED(KEY_WAITING_PART) " ORDER BY id DESC)"

/* The parts go from the newest exchanges to the oldest, and most lack the key. */
#define BY_ID(name) \
    "WITH RECURSIVE parts (turn, part) AS (" \
    "SELECT 0, " SPELLED(KEY_WAITING_PART) " UNION ALL SELECT turn + 1, " \
    "(" NEWEST_PART " - turn) & (" SPELLED(KEY_PARTS) " - 1) FROM parts " \
    "WHERE turn < " SPELLED(KEY_PARTS) ") " \
    "SELECT id FROM parts CROSS JOIN " OF_EACH_KIND(name, \
    "EXISTS (SELECT 1 FROM exchanges WHERE " HAS_KEY(name) ") AND " HAS_KEY(name) " AND ")

static const char BY_THREAD[] = BY_ID("thread");
static const char BY_RUN[] = BY_ID("run");
static const char BY_REQUEST[] = BY_ID("request");

static const char FIND_FIRST[] =
    "SELECT min((SELECT min(id) FROM exchanges WHERE kind = kinds.kind AND " IN_RANGE_OF_KIND ")) "
    "FROM kinds WHERE " KIND_PASSES;

static const char SCAN[] =
    "SELECT id, CASE WHEN " EXCHANGE_PASSES " AND EXISTS (SELECT 1 FROM kinds "
    "WHERE kind = exchanges.kind AND (" ROUTE " IS NULL OR route = " ROUTE " OR path = " ROUTE ") "
    "AND " KIND_PASSES " AND " TIME_PASSES ") THEN 1 END "
    "FROM exchanges WHERE id BETWEEN " FIRST " AND " LAST NEWEST;
/* clang-format on */

struct search {
    struct sql *sql;
    const struct history_filter *filter;
    struct found *found;
    struct sql_value values[PARAMETERS];
};

static sqlite3_stmt *ask(struct search *search, const char *text, int64_t most) {
    search->values[PLACE_OF_MOST] = NUMBER(most);
    return sql_query(search->sql, text, search->values, PARAMETERS);
}

static int newest_first(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

/* Keeps one more than are listed, to tell whether there are more. */
static void keep_newest(struct found *found) {
    qsort(found->ids, found->count, sizeof *found->ids, newest_first);
    size_t count = 0;
    for (size_t i = 0; i < found->count && count <= MAX_LISTED; i++) {
        if (!count || found->ids[i] != found->ids[count - 1]) {
            found->ids[count++] = found->ids[i];
        }
    }
    found->count = count;
}

static void add_all(struct search *search, const char *text) {
    struct found *found = search->found;
    for (sqlite3_stmt *rows = ask(search, text, MAX_LISTED + 1); sql_next(search->sql, rows);) {
        found->ids[found->count++] = sqlite3_column_int64(rows, 0);
    }
    keep_newest(found);
}

static void add_by_id(struct search *search, const char *text, const char *id) {
    search->values[PLACE_OF_HASH] = id_key(0, id);
    add_all(search, text);
}

/* For what no index can find. Returns the id at which the window ended, or 0 if it did not. */
static int64_t add_by_scan(struct search *search, int64_t window) {
    struct found *found = search->found;
    if (found->count > MAX_LISTED) {
        search->values[PLACE_OF_FIRST] = NUMBER(found->ids[MAX_LISTED]);
    }
    size_t most = found->count + MAX_LISTED + 1;
    int64_t id = 0;
    int64_t seen = 0;
    sqlite3_stmt *rows = ask(search, SCAN, window);
    for (; found->count < most && sql_next(search->sql, rows); seen++) {
        id = sqlite3_column_int64(rows, 0);
        if (sqlite3_column_int(rows, 1)) {
            found->ids[found->count++] = id;
        }
    }
    sqlite3_reset(rows);
    keep_newest(found);
    return seen == window ? id : 0;
}

/* A text that is some exchange's whole id needs no search through all the rest. */
static void find_id_part(struct search *search, int64_t window) {
    const char *text = search->filter->id_part;
    add_by_id(search, BY_THREAD, text);
    add_by_id(search, BY_RUN, text);
    add_by_id(search, BY_REQUEST, text);
    bool is_whole_id = search->found->count > 0;
    int64_t end_of_window = add_by_scan(search, window);
    search->found->next = is_whole_id ? 0 : end_of_window;
}

static void find(struct search *search, int64_t window) {
    const struct history_filter *filter = search->filter;
    if (filter->id_part) {
        find_id_part(search, window);
        return;
    }
    if (filter->thread_id) {
        add_by_id(search, BY_THREAD, filter->thread_id);
    } else {
        add_all(search, BY_KIND);
    }
    /* By their path: an exchange that has had no event may have no route. */
    if (filter->route) {
        add_by_scan(search, window);
    }
}

void search_history(struct sql *sql, const struct history_filter *filter, int64_t window,
                    struct found *found) {
    char quoted_rule[32];
    snprintf(quoted_rule, sizeof quoted_rule, "\"%s\"", filter->rule ? filter->rule->id : "");
    struct search search = {
        sql,
        filter,
        found,
        {TEXT(filter->route), NUMBER(filter->severity), NUMBER(filter->lets_failed_pass),
         NUMBER(filter->needs_symptom), NUMBER(filter->needs_problem), NUMBER(filter->needs_open),
         filter->rule ? TEXT(quoted_rule) : NOTHING, TEXT(filter->outcome), TEXT(filter->thread_id),
         TEXT(filter->id_part), NUMBER(filter->since), NUMBER(clock_read(CLOCK_REALTIME)),
         NUMBER(filter->until < filter->before ? filter->until : filter->before - 1)},
    };
    found->count = found->next = 0;
    int64_t first = sql_finish(sql, ask(&search, FIND_FIRST, 0));
    if (first) {
        search.values[PLACE_OF_FIRST] = NUMBER(first);
        find(&search, window);
    }
    if (found->count > MAX_LISTED) {
        found->count = MAX_LISTED;
        int64_t last = found->ids[MAX_LISTED - 1];
        found->next = last > found->next ? last : found->next;
    }
}
