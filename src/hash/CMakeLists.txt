# The static libcrypto is needed, because the statically linked agent uses this library.
find_path(OPENSSL_INCLUDE_DIR openssl/sha.h REQUIRED)
find_path(WHEELMILL_OPENSSL_CONFIGURATION openssl/opensslconf.h REQUIRED)
find_library(WHEELMILL_CRYPTO_ARCHIVE libcrypto.a REQUIRED)

wheelmill_library(hash USES base PRIVATE ${WHEELMILL_CRYPTO_ARCHIVE})
target_include_directories(wheelmill-hash-lib SYSTEM PUBLIC ${OPENSSL_INCLUDE_DIR} ${WHEELMILL_OPENSSL_CONFIGURATION})
# OpenSSL's newer SHA-256 interface would add its providers to the agent. They take megabytes and need dlopen.
target_compile_definitions(wheelmill-hash-lib PUBLIC OPENSSL_SUPPRESS_DEPRECATED)
