#define _GNU_SOURCE
#include "CPlatform.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <linux/magic.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <wchar.h>

// The Swift runtime finds the arguments by way of the environment, and loses them if a preloaded library has changed
// that. glibc hands them to every constructor.
static char **arguments;
__attribute__((constructor)) static void keep_arguments(int count, char **values) { arguments = count > 0 ? values : NULL; }
char **mf_arguments(void) { return arguments; }

const char *mf_runtime_library(void) {
    void *symbol = dlsym(RTLD_NEXT, "swift_retain");
    Dl_info about;
    return symbol && dladdr(symbol, &about) ? about.dli_fname : NULL;
}

int mf_forbid_core_dumps(void) {
    // The limit covers the programs we start; the flag also covers core handlers that ignore the limit.
    struct rlimit none = {0, 0};
    return setrlimit(RLIMIT_CORE, &none) | prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}

int mf_lock_on_fault(void *start, size_t length) { return mlock2(start, length, MLOCK_ONFAULT); }
int mf_pipe(int ends[2]) { return pipe2(ends, O_CLOEXEC); }
int mf_open_unnamed(const char *folder) { return open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600); }
int mf_sync_filesystem(int fd) { return syncfs(fd); }
char **mf_environment(void) { return environ; }
int mf_character_width(uint32_t scalar) { return wcwidth((wchar_t)scalar); }
short mf_spawn_new_session_flag(void) { return POSIX_SPAWN_SETSID; }

int mf_exchange(const char *first, const char *second) {
    return renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE);
}

int mf_rename_exclusive(const char *from, const char *to) {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
}

int mf_is_in_memory(int fd) {
    struct statfs about;
    if (fstatfs(fd, &about) != 0) return -1;
    return about.f_type == TMPFS_MAGIC || (uint32_t)about.f_type == RAMFS_MAGIC;
}

int mf_refuses_lease(int fd) {
    // SIGURG is harmless, should the lease be broken in the moment that we hold it.
    if (fcntl(fd, F_SETSIG, SIGURG) != 0) return 0;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
    return fcntl(fd, F_SETLEASE, F_UNLCK) != 0;
}

int64_t mf_free_bytes(int fd) {
    struct statfs about;
    if (fstatfs(fd, &about) != 0) return -1;
    return about.f_blocks == 0 ? INT64_MAX : (int64_t)about.f_bavail * about.f_bsize;  // ramfs has no size.
}

int mf_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int mf_window_size(int fd, int *columns, int *rows) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return -1;
    *columns = size.ws_col;
    *rows = size.ws_row;
    return 0;
}

const void *mf_find(const void *haystack, size_t length, const void *needle, size_t needle_length) {
    return memmem(haystack, length, needle, needle_length);
}

int mf_spawn_in_folder(posix_spawn_file_actions_t *actions, const char *folder) {
    return posix_spawn_file_actions_addchdir_np(actions, folder);
}

static long find_key(const char *name) {
    return syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_USER_KEYRING, "user", name, 0);
}

int mf_keyring_store(const char *name, const void *key, size_t length, unsigned seconds) {
    // A session such as cron's may not change a key in the user keyring, so it is finished here and linked last.
    const unsigned readable_by_user = 0x3f2b0000;
    long id = syscall(SYS_add_key, "user", name, key, length, KEY_SPEC_PROCESS_KEYRING);
    if (id < 0 || syscall(SYS_keyctl, KEYCTL_SET_TIMEOUT, id, seconds) < 0 ||
        syscall(SYS_keyctl, KEYCTL_SETPERM, id, readable_by_user) < 0 ||
        syscall(SYS_keyctl, KEYCTL_LINK, id, KEY_SPEC_USER_KEYRING) < 0)
        return -1;
    return (int)syscall(SYS_keyctl, KEYCTL_UNLINK, id, KEY_SPEC_PROCESS_KEYRING);
}

long mf_keyring_read(const char *name, void *key, size_t length) {
    long id = find_key(name);
    return id < 0 ? -1 : syscall(SYS_keyctl, KEYCTL_READ, id, key, length);
}

int mf_keyring_remove(const char *name) {
    long id = find_key(name);
    if (id >= 0) return (int)syscall(SYS_keyctl, KEYCTL_INVALIDATE, id);
    return errno == ENOKEY || errno == EKEYEXPIRED || errno == EKEYREVOKED ? 0 : -1;
}
