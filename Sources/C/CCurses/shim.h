#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

// Swift cannot import these macros.
static const attr_t MF_BOLD = A_BOLD, MF_REVERSE = A_REVERSE;

// WINDOW is a structure up to ncurses 6.4 and opaque since, which Swift imports as different pointers.
typedef WINDOW *MFWindow;
