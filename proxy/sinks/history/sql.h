/* A connection to SQLite that remembers its first fault. After one, nothing runs and no query has
 * rows, so a caller checks once at the end. It belongs to one thread at a time. */
#pragma once

#include "core/base/slice.h"

#include <sqlite3.h>

enum {
    MAX_STATEMENTS = 96, /* about twice as many as the code has */
    SQL_FAULT_BYTES = 160,
};

struct sql {
    sqlite3 *connection;
    int fault; /* SQLite's primary code, or 0 */
    char fault_text[SQL_FAULT_BYTES];
    size_t statement_count;
    const char *texts[MAX_STATEMENTS];
    sqlite3_stmt *statements[MAX_STATEMENTS];
};

/* A parameter. Its text is borrowed until the statement's last row. */
struct sql_value {
    bool is_number;
    int64_t number;
    struct slice text; /* NULL in SQL if it is absent */
};

#define NUMBER(value) ((struct sql_value){.is_number = true, .number = (int64_t)(value)})
#define TEXT(string) ((struct sql_value){.text = slice_of(string)})
#define BYTES(slice) ((struct sql_value){.text = (slice)})
#define NOTHING ((struct sql_value){.text = NO_SLICE})

/* `sql` is zeroed. Call sql_close() whatever the result. */
void sql_open(struct sql *sql, const char *path, int flags);
/* Zeroes it again. */
void sql_close(struct sql *sql);

/* Runs statements that are needed once, and drops their rows. */
void sql_script(struct sql *sql, const char *text);

/* `text` is static, and is prepared only once. Values past its last parameter are left out. */
sqlite3_stmt *sql_query(struct sql *sql, const char *text, const struct sql_value *values,
                        size_t count);
#define QUERY(sql, text, ...)                                                                      \
    sql_query(sql, text, (struct sql_value[]){__VA_ARGS__},                                        \
              sizeof((struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value))

/* Moves to the next row. A query that is left before its end needs sqlite3_reset(). */
bool sql_next(struct sql *sql, sqlite3_stmt *query);
/* Runs a query to its end, and returns the first column of its last row, or 0. */
int64_t sql_finish(struct sql *sql, sqlite3_stmt *query);
#define RUN(sql, ...) sql_finish(sql, QUERY(sql, __VA_ARGS__))

/* Absent for NULL. Valid until the query moves on. */
struct slice sql_text(sqlite3_stmt *query, int column);

/* These count as faults of SQLite's own. */
void sql_fail(struct sql *sql, int code, const char *text);
void sql_out_of_memory(struct sql *sql);
/* Forgets the fault, and undoes any transaction. `fault_text` stays until the next fault. */
void sql_recover(struct sql *sql);
