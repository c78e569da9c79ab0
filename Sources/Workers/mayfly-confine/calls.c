// Which system calls a program can make, by seccomp.
#define _GNU_SOURCE
#include "confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

// Calls go by name, so that those which an architecture lacks are passed over.
static const char for_all[] =
    "read readv pread64 write writev lseek close close_range dup dup2 dup3 open openat stat lstat fstat newfstatat "
    "statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 getcwd execve exit exit_group "
    "brk mmap munmap mremap mprotect madvise mlock mlock2 munlock futex poll ppoll select pselect6 "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer "
    "arch_prctl set_tid_address set_robust_list rseq prctl getrlimit uname sysinfo getrandom umask sendto recvfrom "
    "getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid sched_getaffinity sched_yield "
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage";

// For programs that keep files in the view and start others. Landlock says where.
static const char for_programs[] =
    "pwrite64 ftruncate fsync fdatasync flock mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat "
    "chdir fchdir pipe pipe2 eventfd2 vfork fork wait4 waitid getpgid getpgrp getpriority "
    "fadvise64 sched_getattr sched_getparam sched_getscheduler rt_sigtimedwait rt_sigsuspend rt_sigpending";

static const char for_converters[] = "fchmod setpgid setsid";

// gpg and its agent talk over a socket in their home, and the agent watches that home.
static const char for_gnupg[] =
    "bind listen accept accept4 connect getsockopt sendmsg recvmsg inotify_init inotify_init1 inotify_add_watch";

// The resolver needs most of these.
static const char for_network[] = "connect getsockopt setsockopt getsockname getpeername sendmsg sendmmsg recvmsg";

// A reader may do all else. Landlock does not cover extended attributes, and io_uring would pass this filter by.
static const char not_for_readers[] = "add_key keyctl request_key io_uring_setup";
static const char attribute_calls[] = "setxattr lsetxattr fsetxattr";
// setxattrat(2), whose number is the same everywhere and newer than some libseccomp.
enum { SETXATTRAT = 463 };

static int add_all(scmp_filter_ctx filter, uint32_t action, const char *names) {
    for (size_t length; (length = strcspn(names, " ")) > 0; names += length + (names[length] == ' ')) {
        char name[32] = {0};
        memcpy(name, names, length < sizeof name ? length : sizeof name - 1);
        int number = seccomp_syscall_resolve_name(name);
        if (number >= 0 && seccomp_rule_add(filter, action, number, 0) != 0) return -1;
    }
    return 0;
}

// The kernel reads only the low half of an int argument, so the high half must not count.
#define IS(index, value) SCMP_CMP(index, SCMP_CMP_MASKED_EQ, 0xFFFFFFFF, value)
#define ALLOW_IF(name, test) seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(name), 1, test)

static int restrict_helper(scmp_filter_ctx filter, enum calls profile) {
    int failed = add_all(filter, SCMP_ACT_ALLOW, for_all);
    failed |= ALLOW_IF(prlimit64, IS(0, 0));
    // Not F_SETOWN, which has signals sent to another process.
    static const int file_commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_SETLK, F_SETLKW};
    for (size_t i = 0; i < sizeof file_commands / sizeof *file_commands; i++)
        failed |= ALLOW_IF(fcntl, IS(1, file_commands[i]));
    failed |= ALLOW_IF(ioctl, IS(1, TCGETS));
    failed |= ALLOW_IF(ioctl, IS(1, FIONREAD));
    failed |= ALLOW_IF(ioctl, IS(1, FIOCLEX));
    // glibc falls back on clone(2), whose flags a filter can see.
    failed |= add_all(filter, SCMP_ACT_ERRNO(ENOSYS), "clone3");
    if (profile == CALLS_PARSER) return failed;
    if (profile == CALLS_NETWORK) {
        failed |= ALLOW_IF(socket, IS(0, AF_INET)) | ALLOW_IF(socket, IS(0, AF_INET6));
        return failed | add_all(filter, SCMP_ACT_ALLOW, for_network);
    }

    failed |= add_all(filter, SCMP_ACT_ALLOW, for_programs);
    const unsigned namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID;
    failed |= ALLOW_IF(clone, SCMP_A0(SCMP_CMP_MASKED_EQ, namespaces, 0));
    if (profile == CALLS_CONVERTER) return failed | add_all(filter, SCMP_ACT_ALLOW, for_converters);

    failed |= add_all(filter, SCMP_ACT_ALLOW, for_gnupg);
    // The type is in the low four bits, below the flags. A datagram socket would reach the system's log.
    const struct scmp_arg_cmp is_stream = SCMP_A1(SCMP_CMP_MASKED_EQ, 0xF, SOCK_STREAM);
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 2, IS(0, AF_UNIX), is_stream);
    // Nothing leaves the worker's process group, so one signal ends it all. The agent must believe that it has left.
    failed |= add_all(filter, SCMP_ACT_ERRNO(0), "setsid");
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(kill), 2, IS(0, 0), IS(1, SIGKILL));
    return failed;
}

static int restrict_reader(scmp_filter_ctx filter, enum calls profile) {
    int failed = add_all(filter, SCMP_ACT_ERRNO(EPERM), not_for_readers);
    failed |= add_all(filter, SCMP_ACT_ERRNO(ENOTSUP), attribute_calls);
    failed |= seccomp_rule_add_exact(filter, SCMP_ACT_ERRNO(ENOTSUP), SETXATTRAT, 0);
    // These would type into the shell that started mayfly.
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1, IS(1, TIOCSTI));
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1, IS(1, TIOCLINUX));
    if (profile == CALLS_OPENER) return failed;
    // With a server of its own, a mail reader would send what it quotes in the clear.
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socket), 1, IS(0, AF_INET));
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socket), 1, IS(0, AF_INET6));
    return failed;
}

// With filters in the kernel, the only complaint is the missing program.
bool calls_available(void) { return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) == -1 && errno == EFAULT; }

int calls_enforce(enum calls profile) {
    scmp_filter_ctx filter = seccomp_init(is_users(profile) ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM));
    if (!filter) return -1;
    int failed = is_users(profile) ? restrict_reader(filter, profile) : restrict_helper(filter, profile);
    if (!failed) failed = seccomp_load(filter);
    seccomp_release(filter);
    return failed ? -1 : 0;
}
