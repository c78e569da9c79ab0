// Gives up rights, and then becomes another program. It is in C because it runs before every helper, and starts in
// half the time.
//
//     mayfly-confine PROFILE [--read PATH | --write PATH | --memory BYTES | --cpu SECONDS]... -- PATH [ARGUMENT]...
//     mayfly-confine probe
//
// A sandbox feature that the kernel lacks is done without, except that a reader is never run without both.
#define _GNU_SOURCE
#include "confine.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// As the shell's, for a program that cannot be run.
enum { CANNOT_RUN = 126 };

static void require(bool condition, const char *action) {
    if (condition) return;
    fprintf(stderr, "mayfly-confine: cannot %s: %s\n", action, strerror(errno));
    exit(CANNOT_RUN);
}

static enum calls profile_named(const char *name) {
    static const char *const names[] = {
        [CALLS_PARSER] = "parser", [CALLS_CONVERTER] = "converter", [CALLS_GNUPG] = "gnupg",
        [CALLS_NETWORK] = "network", [CALLS_READER] = "reader", [CALLS_OPENER] = "opener"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0) return (enum calls)i;
    fputs("mayfly-confine is for mayfly's own use\n", stderr);
    exit(CANNOT_RUN);
}

static int lower_limit(int resource, const char *text) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return -1;
    rlim_t wanted = strtoull(text, NULL, 10);
    if (wanted < limit.rlim_cur) limit.rlim_cur = wanted;
    limit.rlim_max = limit.rlim_cur;
    return setrlimit(resource, &limit);
}

static int apply(const char *option, const char *value, int rules) {
    if (strcmp(option, "--memory") == 0) return lower_limit(RLIMIT_AS, value);
    if (strcmp(option, "--cpu") == 0) return lower_limit(RLIMIT_CPU, value);
    bool may_write = strcmp(option, "--write") == 0;
    if (may_write || strcmp(option, "--read") == 0) return rules < 0 ? 0 : files_allow(rules, value, may_write);
    errno = EINVAL;
    return -1;
}

// Whoever started mayfly may have left it a log file or a connection.
static void close_inherited(void) {
    if (syscall(SYS_close_range, 3, ~0U, 0) == 0) return;
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], "probe") == 0) return printf("%d %d\n", files_version(), calls_available()) < 0;
    enum calls profile = profile_named(count > 1 ? words[1] : "");
    int version = files_version();
    require((version > 0 && calls_available()) || !is_users(profile), "use Landlock and seccomp");
    int rules = version > 0 ? files_begin(version, is_users(profile), profile == CALLS_NETWORK) : -1;
    require(version == 0 || rules >= 0, "make Landlock rules");
    for (words += 2; words[0] && words[1] && strcmp(words[0], "--") != 0; words += 2)
        require(apply(words[0], words[1], rules) == 0, words[0]);
    errno = EINVAL;
    require(words[0] && words[1], "run nothing");

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "give up privileges");
    require(rules < 0 || files_enforce(rules) == 0, "enforce Landlock rules");
    close_inherited();
    // Without /proc, a program closes its descriptors by trying every number.
    require(is_users(profile) || lower_limit(RLIMIT_NOFILE, "256") == 0, "limit open files");
    require(!calls_available() || calls_enforce(profile) == 0, "load a seccomp filter");
    execv(words[1], words + 1);
    require(false, "run the program");
}
