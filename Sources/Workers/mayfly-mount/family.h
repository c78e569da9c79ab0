#pragma once
#include <stdbool.h>

/// Asks every descendant of this process to end, and kills those that have not after a moment.
void family_end(void);
