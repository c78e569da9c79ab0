// A Dovecot plugin that has mayfly seal each mail at the moment it is stored. Sieve has run by then, on
// the mail as it came, and every way to store it, Sieve's own fallback included, ends here.
//
// MAYFLY_BINARY and MAYFLY_KEYS are given to the compiler.
#define _GNU_SOURCE
#include "lib.h"

#include "fdpass.h"
#include "istream.h"
#include "mail-deliver.h"
#include "mail-storage-private.h"
#include "write-full.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Postfix gives up on a delivery after ten minutes.
#define PATIENCE_SECONDS 300

// Dovecot refuses to deliver with a plugin that was built for another version.
const char *mayfly_plugin_version = DOVECOT_ABI_VERSION;

static MODULE_CONTEXT_DEFINE_INIT(mayfly_module, &mail_storage_module_register);
static deliver_mail_func_t *next_deliver;

// The socket of a mayfly that stays for the next mail, since starting one takes longer than a delivery. It serves one
// system user, and ends when this closes.
static int sealer = -1;
static uid_t sealer_user;

static bool copy_to_file(struct istream *input, int file) {
    const unsigned char *bytes;
    size_t count;
    while (i_stream_read_more(input, &bytes, &count) > 0) {
        if (write_full(file, bytes, count) < 0) return FALSE;
        i_stream_skip(input, count);
    }
    return input->eof && input->stream_errno == 0 && lseek(file, 0, SEEK_SET) == 0;
}

static ATTR_NORETURN void become_sealer(int socket) {
    char *const arguments[] = {MAYFLY_BINARY, "__seal", NULL};
    char *const environment[] = {"HOME=/nonexistent", NULL};
    // LMTP keeps root in reserve between its users, which mayfly must not inherit.
    gid_t group = getegid();
    uid_t user = geteuid();
    if (setresgid(group, group, group) < 0 || setresuid(user, user, user) < 0) _exit(1);
    if (dup2(socket, STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) _exit(1);
    closefrom(STDERR_FILENO + 1);
    // As a grandchild, it leaves Dovecot nothing to wait for.
    if (fork() == 0) execve(arguments[0], arguments, environment);
    _exit(0);
}

static bool start_sealer(void) {
    if (sealer >= 0 && sealer_user == geteuid()) return TRUE;
    i_close_fd(&sealer);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return FALSE;
    pid_t child = fork();
    if (child == 0) become_sealer(ends[1]);
    i_close_fd(&ends[1]);
    sealer = ends[0];
    sealer_user = geteuid();
    if (child < 0) return FALSE;
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    return setsockopt(sealer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0;
}

// It takes the three files, and answers only once all is written.
static bool ask_sealer(int key, int plain, int sealed) {
    char answer = 0;
    bool is_done = start_sealer() && fd_send(sealer, key, "k", 1) == 1 && fd_send(sealer, plain, "p", 1) == 1 &&
                   fd_send(sealer, sealed, "s", 1) == 1 && read(sealer, &answer, 1) == 1 && answer == '+';
    if (!is_done) i_close_fd(&sealer);
    return is_done;
}

// NULL on any failure. Both files are in memory.
static struct istream *seal(struct istream *input, int key) {
    int plain = memfd_create("plain", MFD_CLOEXEC);
    int sealed = memfd_create("sealed", MFD_CLOEXEC);
    bool is_sealed = plain >= 0 && sealed >= 0 && copy_to_file(input, plain) && ask_sealer(key, plain, sealed) &&
                     lseek(sealed, 0, SEEK_SET) == 0;
    i_close_fd(&plain);
    if (is_sealed) return i_stream_create_fd_autoclose(&sealed, IO_BLOCK_SIZE);
    i_close_fd(&sealed);
    return NULL;
}

// A critical error is a temporary one, which leaves the mail with the MTA.
static int save_begin(struct mail_save_context *save, struct istream *input) {
    struct mailbox *box = save->transaction->box;
    union mailbox_module_context *inner = MODULE_CONTEXT_REQUIRE(box, mayfly_module);
    const char *user = box->storage->user->username;
    int key = strchr(user, '/') != NULL ? -1 : open(t_strconcat(MAYFLY_KEYS "/", user, NULL), O_RDONLY | O_CLOEXEC);
    if (key < 0) {
        mailbox_set_critical(box, "mayfly cannot read the key " MAYFLY_KEYS "/%s, so a mail was not stored: %m", user);
        return -1;
    }
    struct istream *sealed = seal(input, key);
    i_close_fd(&key);
    if (sealed == NULL) {
        mailbox_set_critical(box, "mayfly could not seal a mail for %s, so it was not stored", user);
        return -1;
    }
    int result = inner->super.save_begin(save, sealed);
    i_stream_unref(&sealed);
    return result;
}

static void mailbox_allocated(struct mailbox *box) {
    struct mailbox_vfuncs *functions = box->vlast;
    union mailbox_module_context *inner = p_new(box->pool, union mailbox_module_context, 1);
    inner->super = *functions;
    box->vlast = &inner->super;
    functions->save_begin = save_begin;
    MODULE_CONTEXT_SET_SELF(box, mayfly_module, inner);
}

static int deliver(struct mail_deliver_context *delivery, struct mail_storage **storage) {
    // LMTP would give later recipients the first one's stored copy, which only the first can open.
    delivery->save_dest_mail = FALSE;
    return next_deliver == NULL ? 0 : next_deliver(delivery, storage);
}

static struct mail_storage_hooks hooks = {.mailbox_allocated = mailbox_allocated};

void mayfly_plugin_init(struct module *module) {
    mail_storage_hooks_add(module, &hooks);
    next_deliver = mail_deliver_hook_set(deliver);
}

void mayfly_plugin_deinit(void) {
    i_close_fd(&sealer);
    mail_deliver_hook_set(next_deliver);
    mail_storage_hooks_remove(&hooks);
}
