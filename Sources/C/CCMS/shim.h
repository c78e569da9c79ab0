#include <openssl/cms.h>
#include <openssl/err.h>
