#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <resolv.h>

// Swift cannot import macros that take arguments.
static inline long mf_name_server(SSL *tls, const char *host) { return SSL_set_tlsext_host_name(tls, host); }
static inline long mf_require_tls_1_2(SSL_CTX *context) { return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION); }
static inline void mf_return_after_each_record(SSL *tls) { SSL_clear_mode(tls, SSL_MODE_AUTO_RETRY); }
