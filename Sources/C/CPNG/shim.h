#include <png.h>

// Swift cannot import a macro with arguments.
static inline size_t mf_png_size_limit(png_image image) { return PNG_IMAGE_PNG_SIZE_MAX(image); }
