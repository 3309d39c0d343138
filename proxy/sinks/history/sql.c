#include "proxy/sinks/history/sql.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>

void sql_fail(struct sql *sql, int code, const char *text) {
    if (!sql->fault) {
        sql->fault = code;
        snprintf(sql->fault_text, sizeof sql->fault_text, "%s", text);
    }
}

static void check(struct sql *sql, int code) {
    /* "disk I/O error" does not say which, and a COMMIT does not set sqlite3_system_errno(). */
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && errno) {
        sql_fail(sql, code, strerror(errno));
    } else if (code != SQLITE_OK) {
        sql_fail(sql, code, sqlite3_errmsg(sql->connection));
    }
}

void sql_open(struct sql *sql, const char *path, int flags) {
    check(sql, sqlite3_open_v2(path, &sql->connection, flags | SQLITE_OPEN_NOMUTEX, NULL));
}

void sql_close(struct sql *sql) {
    for (size_t i = 0; i < sql->statement_count; i++) {
        sqlite3_finalize(sql->statements[i]);
    }
    sqlite3_close(sql->connection);
    *sql = (struct sql){0};
}

void sql_script(struct sql *sql, const char *text) {
    if (!sql->fault) {
        check(sql, sqlite3_exec(sql->connection, text, NULL, NULL, NULL));
    }
}

static sqlite3_stmt *prepared(struct sql *sql, const char *text) {
    for (size_t i = 0; i < sql->statement_count; i++) {
        if (sql->texts[i] == text) {
            return sql->statements[i];
        }
    }
    assert(sql->statement_count < MAX_STATEMENTS);
    sqlite3_stmt *statement = NULL;
    check(sql, sqlite3_prepare_v3(sql->connection, text, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                                  NULL));
    if (statement) {
        sql->texts[sql->statement_count] = text;
        sql->statements[sql->statement_count++] = statement;
    }
    return statement;
}

sqlite3_stmt *sql_query(struct sql *sql, const char *text, const struct sql_value *values,
                        size_t count) {
    sqlite3_stmt *query = sql->fault ? NULL : prepared(sql, text);
    int parameters = query ? sqlite3_bind_parameter_count(query) : 0;
    for (int i = 0; i < parameters && (size_t)i < count; i++) {
        const struct sql_value *value = &values[i];
        check(sql, value->is_number
                       ? sqlite3_bind_int64(query, i + 1, value->number)
                       : sqlite3_bind_text64(query, i + 1, value->text.data, value->text.size,
                                             SQLITE_STATIC, SQLITE_UTF8));
    }
    return query;
}

bool sql_next(struct sql *sql, sqlite3_stmt *query) {
    errno = 0;
    int code = sql->fault ? SQLITE_DONE : sqlite3_step(query);
    if (code != SQLITE_ROW) {
        check(sql, code == SQLITE_DONE ? SQLITE_OK : code);
        sqlite3_reset(query);
    }
    return code == SQLITE_ROW;
}

int64_t sql_finish(struct sql *sql, sqlite3_stmt *query) {
    int64_t result = 0;
    while (sql_next(sql, query)) {
        result = sqlite3_column_int64(query, 0);
    }
    return result;
}

struct slice sql_text(sqlite3_stmt *query, int column) {
    const char *text = (const char *)sqlite3_column_text(query, column);
    return (struct slice){text, (size_t)sqlite3_column_bytes(query, column)};
}

void sql_out_of_memory(struct sql *sql) {
    sql_fail(sql, SQLITE_NOMEM, "out of memory");
}

void sql_recover(struct sql *sql) {
    sql->fault = 0;
    if (!sqlite3_get_autocommit(sql->connection)) {
        sqlite3_exec(sql->connection, "ROLLBACK", NULL, NULL, NULL);
    }
}
