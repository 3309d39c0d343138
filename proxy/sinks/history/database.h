/* Opens the history's database, in a file or in memory. All of this may block. */
#pragma once

#include "proxy/sinks/history/sql.h"

enum { DATABASE_FAULT_BYTES = SQL_FAULT_BYTES + 100 };

struct database {
    struct sql sql;
    bool is_file;
    int lock; /* a descriptor that keeps other proxies out of the file */
};

/* Reads all of the file and changes none of it, or makes an empty one. False, with the cause in
 * `fault`, if the proxy should not start with it. A disk that is full or read-only is no cause. */
bool database_check(const char *path, char fault[DATABASE_FAULT_BYTES]);

/* `path` has been checked, or is NULL for memory. On failure there is nothing to close. */
bool database_open(struct database *database, const char *path, char fault[DATABASE_FAULT_BYTES]);
/* Accepts one that is zeroed. */
void database_close(struct database *database);

/* These are for between transactions. */

/* Moves the write-ahead log into the file, and with it overwrites what has been deleted. False if
 * another program's reading is in the way. */
bool database_empty_log(struct database *database);
/* Gives the connection a fault rather than let the log grow without end behind such a reader. */
void database_bound_log(struct database *database);
/* Whether the file has been deleted or renamed, so that the next start will not find it. */
bool database_has_moved(const struct database *database);
