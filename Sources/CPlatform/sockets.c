#define _GNU_SOURCE
#include "CPlatform.h"

#include <errno.h>
#include <fcntl.h>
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

enum { STANDARD_COUNT = 3 };

// Descriptors travel with at least one byte.
struct parcel {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(STANDARD_COUNT * sizeof(int))];
    struct msghdr message;
};

static void prepare(struct parcel *parcel) {
    memset(parcel, 0, sizeof *parcel);
    parcel->data = (struct iovec){&parcel->byte, 1};
    parcel->message = (struct msghdr){
        .msg_iov = &parcel->data, .msg_iovlen = 1, .msg_control = parcel->control, .msg_controllen = sizeof parcel->control};
}

int mf_send_standard_descriptors(int socket) {
    const int standard[STANDARD_COUNT] = {0, 1, 2};
    struct parcel parcel;
    prepare(&parcel);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof standard), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), standard, sizeof standard);
    return (int)sendmsg(socket, &parcel.message, MSG_NOSIGNAL);
}

int mf_adopt_standard_descriptors(int socket) {
    int received[STANDARD_COUNT];
    struct parcel parcel;
    prepare(&parcel);
    if (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) < 0) return -1;
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    errno = EPROTO;
    if (!header || header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(sizeof received)) return -1;
    memcpy(received, CMSG_DATA(header), sizeof received);
    for (int i = 0; i < STANDARD_COUNT; i++)
        if (dup2(received[i], i) < 0 || close(received[i]) != 0) return -1;
    return 0;
}

int mf_stand_in_for_peer(int socket) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return -1;
    // Only the foreground group may use a terminal. A peer in another session has another terminal than ours.
    if (setpgid(0, getpgid(peer.pid)) != 0 && setsid() < 0) return -1;
    if (fcntl(socket, F_SETFD, FD_CLOEXEC) != 0 || fcntl(socket, F_SETOWN, getpid()) != 0) return -1;
    return fcntl(socket, F_SETSIG, SIGTERM) != 0 ? -1 : fcntl(socket, F_SETFL, O_ASYNC);
}
