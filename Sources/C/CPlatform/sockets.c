#define _GNU_SOURCE
#include "CPlatform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// By way of the open folder, since its path may be longer than a socket's can be.
static struct sockaddr_un address_in(int folder, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    return address;
}

int mf_listen_in(int socket, int folder, const char *name) {
    struct sockaddr_un address = address_in(folder, name);
    return bind(socket, (struct sockaddr *)&address, sizeof address) == 0 ? listen(socket, SOMAXCONN) : -1;
}

int mf_connect_in(int socket, int folder, const char *name) {
    struct sockaddr_un address = address_in(folder, name);
    return connect(socket, (struct sockaddr *)&address, sizeof address);
}

int mf_accept(int socket) { return accept4(socket, NULL, NULL, SOCK_CLOEXEC); }

// Shells give out numbers below this, as 63 for <(command). One message carries up to 253 descriptors.
enum { NUMBER_LIMIT = 250 };

// The descriptors, and as its data a byte for each number that says whether it is among them.
struct parcel {
    char is_open[NUMBER_LIMIT];
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(NUMBER_LIMIT * sizeof(int))];
    struct msghdr message;
};

static void prepare(struct parcel *parcel) {
    memset(parcel, 0, sizeof *parcel);
    parcel->data = (struct iovec){parcel->is_open, sizeof parcel->is_open};
    parcel->message = (struct msghdr){
        .msg_iov = &parcel->data, .msg_iovlen = 1, .msg_control = parcel->control, .msg_controllen = sizeof parcel->control};
}

int mf_send_inherited_descriptors(int socket) {
    struct parcel parcel;
    prepare(&parcel);
    int inherited[NUMBER_LIMIT];
    size_t count = 0;
    for (int number = 0; number < NUMBER_LIMIT; number++) {
        // All that we open ourselves are closed on exec.
        parcel.is_open[number] = fcntl(number, F_GETFD) == 0;
        if (parcel.is_open[number]) inherited[count++] = number;
    }
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    size_t size = count * sizeof(int);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), inherited, size);
    parcel.message.msg_controllen = CMSG_SPACE(size);
    return (int)sendmsg(socket, &parcel.message, MSG_NOSIGNAL);
}

int mf_receive_descriptor(int socket) {
    struct parcel parcel;
    prepare(&parcel);
    if (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) < 0) return -1;
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    int descriptor = -1;
    errno = EPIPE;
    if (header && header->cmsg_len == CMSG_LEN(sizeof descriptor)) memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
}

static int move_out_of_the_way(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, NUMBER_LIMIT);
    return moved < 0 || close(descriptor) != 0 ? -1 : moved;
}

int mf_adopt_inherited_descriptors(int socket) {
    struct parcel parcel;
    prepare(&parcel);
    ssize_t length = recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC | MSG_WAITALL);
    if (length < 0) return -1;
    size_t count = 0;
    for (int number = 0; number < NUMBER_LIMIT; number++) count += parcel.is_open[number] != 0;
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    errno = EPROTO;
    if (length != NUMBER_LIMIT || !header || header->cmsg_type != SCM_RIGHTS) return -1;
    if (header->cmsg_len != CMSG_LEN(count * sizeof(int))) return -1;

    int received[NUMBER_LIMIT];
    memcpy(received, CMSG_DATA(header), count * sizeof(int));
    for (size_t i = 0; i < count; i++)
        if ((received[i] = move_out_of_the_way(received[i])) < 0) return -1;
    socket = move_out_of_the_way(socket);
    for (int number = 0, *next = received; number < NUMBER_LIMIT; number++)
        if (parcel.is_open[number] && (dup2(*next, number) < 0 || close(*next++) != 0)) return -1;
    return socket;
}

static void stop_after_a_moment(int number) {
    (void)number;
    int saved = errno;
    poll(NULL, 0, 100);
    raise(SIGSTOP);
    errno = saved;
}

int mf_stop_late(void) {
    struct sigaction before, late = {.sa_handler = stop_after_a_moment, .sa_flags = SA_RESTART};
    if (sigaction(SIGTSTP, NULL, &before) != 0) return -1;
    return before.sa_handler == SIG_IGN ? 0 : sigaction(SIGTSTP, &late, NULL);
}

int mf_stand_in_for_peer(int socket) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return -1;
    // Only the foreground group may use a terminal. A peer in another session has another terminal than ours.
    if (setpgid(0, getpgid(peer.pid)) != 0 && setsid() < 0) return -1;
    if (fcntl(socket, F_SETOWN, getpid()) != 0) return -1;
    return fcntl(socket, F_SETSIG, SIGTERM) != 0 ? -1 : fcntl(socket, F_SETFL, O_ASYNC);
}
