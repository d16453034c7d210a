find_package(fmt REQUIRED)

wheelmill_library(base)
target_link_libraries(wheelmill-base-lib PUBLIC Threads::Threads)
# Headers only: format.cpp holds fmt's compiled part.
get_target_property(fmt_headers fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(wheelmill-base-lib SYSTEM PUBLIC ${fmt_headers})
set_source_files_properties(format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
