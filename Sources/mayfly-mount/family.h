#pragma once
#include <stdbool.h>

/// Asks every descendant of this process to end, and kills those that have not after a moment.
/// A daemon is one that has a session of its own.
void family_end(bool spares_daemons);
