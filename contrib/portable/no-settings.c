// The system's openssl.cnf is for the system's OpenSSL, and may name options and modules that this one lacks.
// The first call decides that, and also whether libcrypto cleans up at exit, which would only take time.
#include <openssl/crypto.h>
#include <stdlib.h>

__attribute__((constructor)) static void read_no_settings(void) {
    if (OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL) != 1) abort();
}
