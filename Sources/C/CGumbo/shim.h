#include <gumbo.h>

// Swift takes the library's own constant for a variable that threads may change.
static inline const GumboOptions *mf_gumbo_options(void) { return &kGumboDefaultOptions; }
