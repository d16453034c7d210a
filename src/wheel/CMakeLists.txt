# ISA-L inflates about three times as fast as zlib, and its state can be copied, which lets a reader go back.
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_library(WHEELMILL_z_ARCHIVE libz.a REQUIRED)

wheelmill_library(wheel USES base compile expr PRIVATE PkgConfig::isal ${WHEELMILL_CRYPTO_ARCHIVE}
                  ${WHEELMILL_ZSTD_ARCHIVE} ${WHEELMILL_z_ARCHIVE})
wheelmill_embed(facts/torch.csv facts/cuda.csv)
