#include <unicode/ucal.h>
#include <unicode/ucnv.h>

// ICU's names are macros that add its version, which Swift cannot import. Each of these returns a length, or -1.

static inline int32_t mf_zone_for_windows_name(const UChar *name, int32_t length, UChar *zone, int32_t room) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t written = ucal_getTimeZoneIDForWindowsID(name, length, NULL, zone, room, &status);
    return U_SUCCESS(status) ? written : -1;
}

static inline int32_t mf_convert(const char *source, const void *text, int32_t length, const char *target,
                                 void *result, int32_t room) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t written = ucnv_convert(target, source, result, room, text, length, &status);
    return U_SUCCESS(status) ? written : -1;
}
