// The sandboxes that mayfly-confine sets up. Platform's `Confinement` decides which a program gets.
#pragma once
#include <stdbool.h>

/// Landlock's ABI version, or 0 where the kernel has none.
int files_version(void);
/// Starts a set of rules. With `writes_only`, reading and the network stay open. Returns -1 on failure.
int files_begin(int version, bool writes_only, bool uses_network);
/// A path that is not there is passed over.
int files_allow(int rules, const char *path, bool may_write);
int files_enforce(int rules);

enum calls { CALLS_PARSER, CALLS_CONVERTER, CALLS_GNUPG, CALLS_NETWORK, CALLS_READER, CALLS_OPENER };

/// Whether it is a program of the user's own.
static inline bool is_users(enum calls profile) { return profile == CALLS_READER || profile == CALLS_OPENER; }

bool calls_available(void);
int calls_enforce(enum calls profile);
