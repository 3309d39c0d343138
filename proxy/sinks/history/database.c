#include "proxy/sinks/history/database.h"

#include "proxy/sinks/history/format.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOT_OURS "it is not a history of agui-proxy"
#define IN_USE "another agui-proxy has it open; give each proxy a file of its own"
#define DAMAGED "it is damaged (%s); move it away to start a new history"

enum { BUSY_MS = 1000, MAX_LOG_BYTES = 32 * 1024 * 1024 };

/* The start of every SQLite file. Numbers are big-endian. */
struct header {
    char magic[16];
    char unused[44];
    uint32_t user_version;
    uint32_t vacuum_mode;
    uint32_t application_id;
};

#define FAIL(fault, ...) (snprintf(fault, DATABASE_FAULT_BYTES, __VA_ARGS__), false)

/* To SQLite, a bare name may be a URI or ":memory:". */
static void open_file(struct sql *sql, const char *path) {
    char plain[PATH_MAX + 2];
    snprintf(plain, sizeof plain, "%s%s", path[0] == '/' ? "" : "./", path);
    sql_open(sql, plain, SQLITE_OPEN_READWRITE);
    sqlite3_busy_timeout(sql->connection, BUSY_MS);
}

/* Returns a descriptor, or -1 with errno. SQLite gives its other files the same mode. */
static int open_private(const char *path) {
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
}

static bool is_in_use(int file) {
    return flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* The size of the write-ahead log, or -1 if there is none. */
static int64_t log_bytes(const struct sql *sql) {
    struct stat status;
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(sql->connection, "main"));
    return stat(log, &status) == 0 ? status.st_size : -1;
}

static bool is_empty(struct sql *sql) {
    return !RUN(sql, "PRAGMA page_count", NOTHING);
}

/* ---- Checking ------------------------------------------------------------------------------- */

static bool check_version(int64_t version, char fault[DATABASE_FAULT_BYTES]) {
    return version <= HISTORY_VERSION ||
           FAIL(fault, "it has version %lld, from a newer agui-proxy; this one reads up to %d",
                (long long)version, HISTORY_VERSION);
}

/* Without SQLite, which would repair another program's file as it opened it. */
static bool check_header(int file, char fault[DATABASE_FAULT_BYTES]) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        return FAIL(fault, "it is not a regular file");
    }
    struct header header = {0};
    ssize_t size = pread(file, &header, sizeof header, 0);
    if (size <= 0) {
        return size == 0 || FAIL(fault, "%s", strerror(errno));
    }
    if (memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0 ||
        be32toh(header.application_id) != HISTORY_APPLICATION_ID) {
        return FAIL(fault, NOT_OURS);
    }
    return check_version(be32toh(header.user_version), fault);
}

static bool check_contents(struct sql *sql, char fault[DATABASE_FAULT_BYTES]) {
    bool is_sound = true;
    if (!is_empty(sql)) {
        /* The header in the file may be older than that in its write-ahead log. */
        if (!check_version(RUN(sql, "PRAGMA user_version", NOTHING), fault)) {
            return false;
        }
        is_sound = format_is_complete(sql) &&
                   RUN(sql, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", NOTHING);
    }
    if (sql->fault == SQLITE_CORRUPT || sql->fault == SQLITE_NOTADB || sql->fault == SQLITE_ERROR) {
        return FAIL(fault, DAMAGED, sql->fault_text);
    }
    /* Any other fault is the disk's, and comes again when the file is opened for use. */
    return is_sound || sql->fault || FAIL(fault, DAMAGED, "a table is missing or inconsistent");
}

static bool check_with_sqlite(const char *path, char fault[DATABASE_FAULT_BYTES]) {
    struct sql sql = {0};
    open_file(&sql, path);
    /* Closing would move the log into the file. A log that this check makes is empty, and goes. */
    if (!sql.fault && log_bytes(&sql) >= 0) {
        sqlite3_db_config(sql.connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    bool is_good = check_contents(&sql, fault);
    sql_close(&sql);
    return is_good;
}

bool database_check(const char *path, char fault[DATABASE_FAULT_BYTES]) {
    int file = open_private(path);
    int error = errno;
    file = file < 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : file;
    if (file < 0) {
        return error == EROFS || error == ENOSPC || error == EDQUOT ||
               FAIL(fault, "%s", strerror(error));
    }
    bool is_good = check_header(file, fault) && (!is_in_use(file) || FAIL(fault, IN_USE)) &&
                   check_with_sqlite(path, fault);
    close(file);
    return is_good;
}

/* ---- Opening -------------------------------------------------------------------------------- */

/* With a write-ahead log, a commit outlasts the process without waiting for the disk. What is
 * deleted is overwritten, since it may be a prompt. */
#define FILE_PRAGMAS                                                                               \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; "          \
    "PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -4096"

/* Payloads are in a database of their own, which no file is behind. */
#define COMMON_SCRIPT                                                                              \
    "PRAGMA temp_store = MEMORY; ATTACH ':memory:' AS memory; "                                    \
    "CREATE TABLE memory.payloads (id INTEGER PRIMARY KEY, problem INTEGER, payloads TEXT); "      \
    "CREATE INDEX memory.payloads_by_worth ON payloads (problem)"

bool database_open(struct database *database, const char *path, char fault[DATABASE_FAULT_BYTES]) {
    int lock = path ? open_private(path) : -1;
    if (path && lock < 0) {
        return FAIL(fault, "%s", strerror(errno));
    }
    *database = (struct database){.is_file = path != NULL, .lock = lock};
    struct sql *sql = &database->sql;
    if (path && is_in_use(lock)) {
        sql_fail(sql, SQLITE_BUSY, IN_USE);
    } else if (path) {
        open_file(sql, path);
    } else {
        sql_open(sql, ":memory:", SQLITE_OPEN_READWRITE);
    }
    /* Before the log is switched on, so that the file's own header says whose it is. */
    if (is_empty(sql) && !sql->fault) {
        if (path) {
            fchmod(lock, S_IRUSR | S_IWUSR); /* someone else may have made the empty file */
        }
        format_create(sql);
    }
    sql_script(sql, path ? FILE_PRAGMAS : "PRAGMA secure_delete = OFF");
    sql_script(sql, COMMON_SCRIPT);
    bool is_open = !sql->fault || FAIL(fault, "%s", sql->fault_text);
    if (!is_open) {
        database_close(database);
    }
    return is_open;
}

void database_close(struct database *database) {
    sql_close(&database->sql);
    /* Last, since closing any descriptor of the file drops the locks that SQLite has on it. */
    if (database->is_file) {
        close(database->lock);
    }
    *database = (struct database){0};
}

bool database_empty_log(struct database *database) {
    struct sql *sql = &database->sql;
    return !RUN(sql, "PRAGMA main.wal_checkpoint(TRUNCATE)", NOTHING) && !sql->fault;
}

void database_bound_log(struct database *database) {
    if (database->is_file && log_bytes(&database->sql) > MAX_LOG_BYTES &&
        !database_empty_log(database)) {
        sql_fail(&database->sql, SQLITE_BUSY, "another program does not stop reading it");
    }
}

bool database_has_moved(const struct database *database) {
    int has_moved = 0;
    sqlite3_file_control(database->sql.connection, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}
