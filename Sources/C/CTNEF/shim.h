#include <stdio.h>
#include <ytnef.h>

// NULL in place of the library's own mark for a property that is missing.
static inline variableLength *mf_mapi_property(MAPIProps *properties, unsigned int tag, int is_named) {
    variableLength *found = is_named ? MAPIFindUserProp(properties, tag) : MAPIFindProperty(properties, tag);
    return found == MAPI_UNDEFINED ? NULL : found;
}
