wheelmill_library(wheel USES base hash json zip PRIVATE ${WHEELMILL_CRYPTO_ARCHIVE} ${WHEELMILL_ZSTD_ARCHIVE}
                  ${WHEELMILL_z_ARCHIVE})
wheelmill_embed(facts/torch.csv facts/cuda.csv facts/stable_abi.txt)
