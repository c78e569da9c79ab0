#include <libxml/HTMLparser.h>
#include <libxml/tree.h>

// A variable or a macro, depending on the version.
static inline void mf_xml_free(void *memory) { xmlFree(memory); }
