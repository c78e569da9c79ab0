#include <gpgme.h>
#include <string.h>
