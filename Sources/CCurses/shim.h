#define NCURSES_WIDECHAR 1
#include <curses.h>

// Swift cannot import these macros, and takes the library's globals for unsafe.
static const attr_t MF_BOLD = A_BOLD, MF_REVERSE = A_REVERSE;
static inline WINDOW *mf_window(void) { return stdscr; }
static inline int mf_color_count(void) { return COLORS; }
static inline int mf_set_look(attr_t attributes, int pair) { return wattr_set(stdscr, attributes, 0, &pair); }
