#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/param_build.h>

// Swift cannot import these macros and variadic calls.
static const int MF_KEYPAIR = EVP_PKEY_KEYPAIR;
static const int MF_PUBLIC_KEY = EVP_PKEY_PUBLIC_KEY;
static const int MF_KEY_PARAMETERS = EVP_PKEY_KEY_PARAMETERS;

// Skipping the tables that nothing here uses halves libcrypto's start-up. The system's configuration still applies.
static inline int mf_crypto_start(void) {
    return OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS |
                               OPENSSL_INIT_NO_ADD_ALL_CIPHERS | OPENSSL_INIT_NO_ADD_ALL_DIGESTS, NULL);
}

static inline int mf_hmac_use_sha256(EVP_MAC_CTX *context) {
    OSSL_PARAM parameters[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
    return EVP_MAC_CTX_set_params(context, parameters);
}

// A key from one octet string, which is not copied on the way.
static inline int mf_key_from_octets(EVP_PKEY_CTX *context, EVP_PKEY **key, int selection, const char *name,
                                     const void *octets, size_t count) {
    OSSL_PARAM parameters[] = {OSSL_PARAM_octet_string(name, (void *)octets, count), OSSL_PARAM_END};
    return EVP_PKEY_fromdata(context, key, selection, parameters);
}
