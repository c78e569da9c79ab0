#define FUSE_USE_VERSION 31
#include <fuse3/fuse_lowlevel.h>
#include <linux/fuse.h>
#include <unistd.h>

// From libfuse 3.17 on this is a macro, which Swift cannot call.
static inline struct fuse_session *mf_fuse_session_new(struct fuse_args *arguments, const struct fuse_lowlevel_ops *table,
                                                       size_t size, void *owner) {
    return fuse_session_new(arguments, table, size, owner);
}

// The kernel refuses a shared mapping of a file with direct_io, unless the answer to its first request allows one.
// libfuse before 3.16 cannot say so. Kernels before 6.6 ignore the flag, and headers that old lack its name.
static inline ssize_t mf_fuse_write(int device, struct iovec *pieces, int count, void *owner) {
    enum { DIRECT_IO_ALLOW_MMAP = 1 << (36 - 32) };
    static int has_answered;
    if (!has_answered && count == 2 && pieces[1].iov_len == sizeof(struct fuse_init_out))
        ((struct fuse_init_out *)pieces[1].iov_base)->flags2 |= DIRECT_IO_ALLOW_MMAP;
    has_answered = 1;
    return writev(device, pieces, count);
}

static inline ssize_t mf_fuse_read(int device, void *buffer, size_t size, void *owner) { return read(device, buffer, size); }

// The session closes the device when it ends.
static inline int mf_fuse_session_use(struct fuse_session *session, int device) {
    return fuse_session_custom_io(session, &(struct fuse_custom_io){.writev = mf_fuse_write, .read = mf_fuse_read}, device);
}
