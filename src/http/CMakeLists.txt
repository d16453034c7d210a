# The header-only library Boost.Beast parses requests.
find_path(WHEELMILL_BOOST_HEADERS boost/beast/http/parser.hpp REQUIRED)

# Only libcurl's headers are needed. transfer.cpp loads the library on first use.
find_package(CURL REQUIRED)

wheelmill_library(http USES base PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(wheelmill-http-lib SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${WHEELMILL_BOOST_HEADERS})
# Beast 1.74 has a wrong assertion, which fails when the last chunk of a body arrives in two parts.
target_compile_definitions(wheelmill-http-lib PRIVATE BOOST_DISABLE_ASSERTS)
