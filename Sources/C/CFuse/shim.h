#define FUSE_USE_VERSION 31
#include <fuse3/fuse_lowlevel.h>

// From libfuse 3.17 on this is a macro, which Swift cannot call.
static inline struct fuse_session *mf_fuse_session_new(struct fuse_args *arguments, const struct fuse_lowlevel_ops *table,
                                                       size_t size, void *owner) {
    return fuse_session_new(arguments, table, size, owner);
}
