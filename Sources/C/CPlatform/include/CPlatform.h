// Calls that Swift's Glibc module lacks, and the signal handler, which must not run Swift code.
#pragma once
#include <spawn.h>
#include <stddef.h>
#include <stdint.h>

int mf_forbid_core_dumps(void);
int mf_lock_on_fault(void *start, size_t length);
int mf_pipe(int ends[2]);
int mf_open_unnamed(const char *folder);
int mf_rename_exclusive(const char *from, const char *to);
int mf_exchange(const char *first, const char *second);
int mf_sync_filesystem(int fd);
int mf_is_in_memory(int fd);
int mf_refuses_lease(int fd);
int64_t mf_free_bytes(int fd);
int mf_core_count(void);
char **mf_environment(void);
char **mf_arguments(void);
/// The path of the Swift runtime, or NULL where it is linked in.
const char *mf_runtime_library(void);
int mf_window_size(int fd, int *columns, int *rows);
int mf_character_width(uint32_t scalar);
const void *mf_find(const void *haystack, size_t length, const void *needle, size_t needle_length);
int mf_spawn_in_folder(posix_spawn_file_actions_t *actions, const char *folder);
short mf_spawn_new_session_flag(void);

int mf_listen_in(int socket, int folder, const char *name);
int mf_connect_in(int socket, int folder, const char *name);
int mf_accept(int socket);
// Returns -1 also if the peer has sent none.
int mf_receive_descriptor(int socket);
int mf_send_inherited_descriptors(int socket);
// Returns the number that the socket has then.
int mf_adopt_inherited_descriptors(int socket);
int mf_stop_late(void);
int mf_stand_in_for_peer(int socket);

int mf_keyring_store(const char *name, const void *key, size_t length, unsigned seconds);
long mf_keyring_read(const char *name, void *key, size_t length);
int mf_keyring_remove(const char *name);

void mf_handle_fatal_signals(void);
/// From now on Ctrl-C and Ctrl-\ at the terminal do not end this process.
int mf_leave_terminal_signals(int leaves);  // Returns what was set before.
/// Blocks the signals that ask a program to end, or lets them through again.
int mf_hold_end_signals(int holds);
/// From now on a fatal signal, a crash included, ends the process with this status.
void mf_exit_on_signal(int status);
/// A fatal signal hangs up on each registered socket and waits for its peer to finish. Returns -1 when full.
int mf_await_on_signal(int socket);
void mf_forget_on_signal(int socket);
/// A fatal signal restores the terminal's present modes and writes `reset` to it. Returns 0, and does nothing,
/// if an earlier call is still in force.
int mf_restore_terminal_on_signal(int fd, const char *reset);
void mf_forget_terminal(void);
