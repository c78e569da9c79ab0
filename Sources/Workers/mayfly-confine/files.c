// Which files a program can reach, by Landlock.
#define _GNU_SOURCE
#include "confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel that runs this may be newer than the headers that built it.
enum {
    REFER = 1 << 13,         // Version 2.
    TRUNCATE = 1 << 14,      // Version 3.
    TCP = 1 << 0 | 1 << 1,   // Version 4: binding and connecting.
    SCOPES = 1 << 0 | 1 << 1, // Version 6: abstract sockets, and signals to processes outside.
    CONNECT = 1 << 16,       // Version 9: sockets that have a path.

    READING = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    ALL_OF_VERSION_1 = REFER - 1,
    OF_A_FILE = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | TRUNCATE,
    // A node for the disk would be a way round every rule.
    DEVICES = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK,
};

static struct {
    uint64_t files, network, scopes;
} handled;

int files_version(void) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version < 0 ? 0 : (int)version;
}

int files_begin(int version, bool writes_only, bool uses_network) {
    handled.files = ALL_OF_VERSION_1;
    if (version >= 2) handled.files |= REFER;
    if (version >= 3) handled.files |= TRUNCATE;
    if (writes_only) {
        handled.files &= ~(uint64_t)READING;
    } else {
        if (version >= 4 && !uses_network) handled.network = TCP;
        if (version >= 6) handled.scopes = SCOPES;
        if (version >= 9) handled.files |= CONNECT;
    }
    return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

int files_allow(int rules, const char *path, bool may_write) {
    struct landlock_path_beneath_attr rule = {.parent_fd = open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0) return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? 0 : -1;
    struct stat about;
    int result = fstat(rule.parent_fd, &about);
    rule.allowed_access = handled.files & (may_write ? ~(uint64_t)DEVICES : READING);
    if (result == 0 && !S_ISDIR(about.st_mode)) rule.allowed_access &= OF_A_FILE;
    if (result == 0 && rule.allowed_access != 0)
        result = (int)syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
    return result;
}

int files_enforce(int rules) { return (int)syscall(SYS_landlock_restrict_self, rules, 0); }
