find_path(FMT_HEADERS fmt/format-inl.h REQUIRED)

wheelmill_library(base)
target_link_libraries(wheelmill-base-lib PUBLIC Threads::Threads)
# Only fmt's headers are needed, because format.cpp compiles the rest of fmt.
target_include_directories(wheelmill-base-lib SYSTEM PUBLIC ${FMT_HEADERS})
set_source_files_properties(format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
