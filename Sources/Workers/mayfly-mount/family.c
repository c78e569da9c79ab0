// Finds and ends all that the command has started. Orphans stay in the family, since this process adopts them.
#define _GNU_SOURCE
#include "family.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Together less than the second that mayfly waits before it kills this process.
enum { PAUSE_MICROSECONDS = 10000, ROUNDS_TO_END = 40, ROUNDS_TO_KILL = 10 };

struct process {
    char state;
    pid_t parent;
};

static bool read_process(pid_t id, struct process *process) {
    char path[32], line[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", id);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    line[fread(line, 1, sizeof line - 1, file)] = 0;
    fclose(file);
    // "ID (NAME) STATE PARENT GROUP SESSION …", where the name may hold anything.
    const char *rest = strrchr(line, ')');
    return rest && sscanf(rest, ") %c %d", &process->state, &process->parent) == 2;
}

static bool is_descendant(struct process process) {
    while (process.parent != getpid())
        if (process.parent <= 1 || !read_process(process.parent, &process)) return false;
    return true;
}

static bool has_children(void) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) continue;
    return ended == 0;
}

// Returns whether it found any.
static bool signal_all(int number) {
    DIR *all = has_children() ? opendir("/proc") : NULL;
    if (!all) return false;
    bool found = false;
    for (struct dirent *entry; (entry = readdir(all));) {
        pid_t id = atoi(entry->d_name);
        struct process process;
        if (id <= 0 || !read_process(id, &process) || process.state == 'Z' || !is_descendant(process)) continue;
        found |= kill(id, number) == 0;
    }
    closedir(all);
    return found;
}

void family_end(void) {
    if (!signal_all(SIGTERM)) return;
    for (int round = 0; round < ROUNDS_TO_END && signal_all(0); round++) usleep(PAUSE_MICROSECONDS);
    // One that waits for an answer stays until the device closes, but it will run no more code of its own.
    for (int round = 0; round < ROUNDS_TO_KILL && signal_all(SIGKILL); round++)
        usleep(PAUSE_MICROSECONDS);
}
