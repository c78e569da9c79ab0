#include <sqlite3.h>

// Swift cannot import SQLITE_TRANSIENT.
static inline int mf_bind_copy(sqlite3_stmt *statement, int index, const void *bytes, int count) {
    return sqlite3_bind_blob(statement, index, count > 0 ? bytes : "", count, SQLITE_TRANSIENT);
}

static inline int mf_bind_text_copy(sqlite3_stmt *statement, int index, const void *bytes, int count) {
    return sqlite3_bind_text(statement, index, count > 0 ? bytes : "", count, SQLITE_TRANSIENT);
}

// Nor extended result codes.
static const int MF_SHORT_READ = SQLITE_IOERR_SHORT_READ;
