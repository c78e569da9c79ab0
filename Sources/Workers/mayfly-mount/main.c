// Mounts mayfly's file system, hands it the device over descriptor 8, and runs a command on it.
//
//     mayfly-mount private|shared PATH PROGRAM [ARGUMENT]...
//     mayfly-mount probe PATH
//
// This process holds the device too, so if mayfly dies the command's calls wait, and it is killed before any of them
// fails: a reader may take a failure for a deletion.
// It is in C because only a process with one thread can enter a user namespace.
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include "family.h"

#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET = 8, CANNOT_RUN = 126, SIGNALLED = 128, INTERRUPTED = -1 };

static void require(bool condition, const char *action) {
    if (condition) return;
    fprintf(stderr, "mayfly-mount: cannot %s: %s\n", action, strerror(errno));
    _exit(CANNOT_RUN);
}

static void write_to(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    require(file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0, "set up a user namespace");
}

static void map_to_itself(const char *path, unsigned id) {
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    write_to(path, line);
}

static void enter_namespace(void) {
    uid_t user = geteuid();
    gid_t group = getegid();
    // Root needs no user namespace, and would lose its rights in one.
    if (unshare(CLONE_NEWNS) != 0) {
        require(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, "make a user namespace");
        write_to("/proc/self/setgroups", "deny");
        map_to_itself("/proc/self/uid_map", user);
        map_to_itself("/proc/self/gid_map", group);
    }
    require(mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0, "keep the mount private");
}

static int mount_at(const char *path) {
    int device = fuse_open_channel(path, "nosuid,nodev,noexec,fsname=mayfly,subtype=mayfly");
    // libfuse has said why.
    if (device < 0) _exit(CANNOT_RUN);
    require(fcntl(device, F_SETFD, FD_CLOEXEC) == 0, "hold the device");
    return device;
}

static void unmount(const char *path) {
    if (umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW) == 0) return;
    pid_t helper = fork();
    if (helper == 0) require(execlp("fusermount3", "fusermount3", "-uzq", "--", path, NULL) == 0, "run fusermount3");
    if (helper > 0) waitpid(helper, NULL, 0);
}

static bool hand_over(int device) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof device)] = {0};
    struct iovec data = {"", 1};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof device), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &device, sizeof device);
    return sendmsg(SOCKET, &message, MSG_NOSIGNAL) == 1;
}

static pid_t start(char **command, const char *path, int device, const sigset_t *mask) {
    pid_t parent = getpid();
    pid_t child = fork();
    if (child != 0) return child;
    require(close(device) == 0 && close(SOCKET) == 0, "let go of the device");
    require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent, "tie the command to its mount");
    require(sigprocmask(SIG_SETMASK, mask, NULL) == 0, "let signals through");
    // Until the kernel has asked who owns the top, it lets nobody in a user namespace write there.
    struct stat top;
    require(stat(path, &top) == 0, "reach the mount");
    // A working folder inside the maildir is still the one beneath the mount.
    char *folder = getcwd(NULL, 0);
    require((folder && chdir(folder) == 0) || chdir("/") == 0, "enter the working folder");
    execv(command[0], command);
    require(false, "run the command");
    return -1;
}

// Returns the command's status, or INTERRUPTED if mayfly has gone or asks for the end.
static int await(pid_t command, int signals) {
    struct pollfd watched[] = {{.fd = SOCKET, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    for (;;) {
        struct signalfd_siginfo arrived;
        if (poll(watched, 2, -1) < 0 && errno == EINTR) continue;
        if (watched[0].revents || read(signals, &arrived, sizeof arrived) < 0) return INTERRUPTED;
        if (arrived.ssi_signo == SIGTERM) return INTERRUPTED;
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command) return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    }
}

// The terminal's signals are the command's business.
static int catch_signals(sigset_t *before) {
    static const int caught[] = {SIGCHLD, SIGTERM, SIGHUP, SIGINT, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) sigaddset(&set, caught[i]);
    int signals = sigprocmask(SIG_BLOCK, &set, before) == 0 ? signalfd(-1, &set, SFD_CLOEXEC) : -1;
    require(signals >= 0, "handle signals");
    return signals;
}

int main(int count, char **words) {
    if (count == 3 && strcmp(words[1], "probe") == 0) {
        enter_namespace();
        mount_at(words[2]);
        return 0;
    }
    if (count < 4 || fcntl(SOCKET, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("mayfly-mount is for mayfly's own use\n", stderr);
        return CANNOT_RUN;
    }
    bool is_private = strcmp(words[1], "private") == 0;
    sigset_t before;
    int signals = catch_signals(&before);
    require(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "adopt orphans");
    if (is_private) enter_namespace();
    int device = mount_at(words[2]);

    pid_t command = hand_over(device) ? start(words + 3, words[2], device, &before) : -1;
    int status = command > 0 ? await(command, signals) : INTERRUPTED;
    family_end();
    close(device);
    if (!is_private) unmount(words[2]);
    return status == INTERRUPTED ? SIGNALLED + SIGTERM : status;
}
