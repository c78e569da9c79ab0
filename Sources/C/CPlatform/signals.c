#define _GNU_SOURCE
#include "CPlatform.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

enum { SOCKET_SLOTS = 64 };
static atomic_int sockets[SOCKET_SLOTS];  // 0 marks a free slot: standard input is never registered.
static atomic_int terminal = -1;
static struct termios terminal_modes;
static char terminal_reset[128];
static atomic_int exit_status;  // 0 lets the signal itself end the process.
static atomic_bool leaves_terminal_signals;
static char handler_stack[64 << 10];  // The handler must run even when the stack has overflowed.

static void clean_up_and_die(int number, siginfo_t *origin, void *context) {
    (void)context;
    if (leaves_terminal_signals && (number == SIGINT || number == SIGQUIT) && origin->si_code == SI_KERNEL) return;
    for (int i = 0; i < SOCKET_SLOTS; i++) {
        char ignored;
        if (sockets[i] > 0 && shutdown(sockets[i], SHUT_WR) == 0)
            while (read(sockets[i], &ignored, 1) > 0) continue;
    }
    if (terminal >= 0) {
        // Nothing more can be done about a terminal that has gone away.
        (void)!write(terminal, terminal_reset, strlen(terminal_reset));
        (void)tcsetattr(terminal, TCSANOW, &terminal_modes);
    }
    if (exit_status != 0) {
        static const char note[] = "mayfly: stopped by a signal, a crash or a lack of memory\nmayfly: hint: try again\n";
        (void)!write(STDERR_FILENO, note, sizeof note - 1);
        _exit(exit_status);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void mf_handle_fatal_signals(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                                SIGXCPU, SIGABRT, SIGILL,  SIGTRAP, SIGSEGV, SIGBUS,  SIGFPE, SIGSYS};
    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    int flags = sigaltstack(&stack, NULL) == 0 ? SA_ONSTACK : 0;
    struct sigaction action = {.sa_sigaction = clean_up_and_die, .sa_flags = flags | SA_SIGINFO}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], &action, &before) == 0 && before.sa_handler == SIG_IGN)
            sigaction(fatal[i], &before, NULL);  // As under nohup.
    // These two become errors from write, which callers report.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // Inherited as ignored, it would make waitpid lose the status of every child.
    signal(SIGCHLD, SIG_DFL);
}

int mf_leave_terminal_signals(int leaves) { return atomic_exchange(&leaves_terminal_signals, leaves != 0); }

int mf_hold_end_signals(int holds) {
    static const int ends[] = {SIGHUP, SIGINT, SIGTERM};
    sigset_t set;
    if (sigemptyset(&set) != 0) return -1;
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        struct sigaction action;
        if (sigaction(ends[i], NULL, &action) != 0) return -1;
        // One that is ignored, as under nohup, would be seen waiting if it were blocked.
        if (action.sa_handler != SIG_IGN && sigaddset(&set, ends[i]) != 0) return -1;
    }
    return sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

void mf_exit_on_signal(int status) { exit_status = status; }

static int replace_socket(int old, int new) {
    for (int i = 0; i < SOCKET_SLOTS; i++) {
        int expected = old;
        if (atomic_compare_exchange_strong(&sockets[i], &expected, new)) return 0;
    }
    errno = EMFILE;
    return -1;
}

int mf_await_on_signal(int socket) { return replace_socket(0, socket); }
void mf_forget_on_signal(int socket) { replace_socket(socket, 0); }

int mf_restore_terminal_on_signal(int fd, const char *reset) {
    if (terminal >= 0 || tcgetattr(fd, &terminal_modes) != 0) return 0;
    snprintf(terminal_reset, sizeof terminal_reset, "%s", reset);
    terminal = fd;
    return 1;
}

void mf_forget_terminal(void) { terminal = -1; }
