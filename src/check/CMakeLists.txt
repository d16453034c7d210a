wheelmill_library(check USES plan wheel)
# One unit, though the library has more files than the usual batch.
set_target_properties(wheelmill-check-lib PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(wheelmill-check-lib PRIVATE WHEELMILL_VERSION="${PROJECT_VERSION}")
