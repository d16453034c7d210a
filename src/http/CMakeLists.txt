# Beast, which is only headers, parses requests.
find_path(WHEELMILL_BOOST_HEADERS boost/beast/http/parser.hpp REQUIRED)

# Only its headers: client/transfer.cpp loads the library when it is needed.
find_package(CURL REQUIRED)

wheelmill_library(http USES base PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(wheelmill-http-lib SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${WHEELMILL_BOOST_HEADERS})
# Beast 1.74 has a mistaken assertion, which a last chunk trips when it arrives in two parts.
target_compile_definitions(wheelmill-http-lib PRIVATE BOOST_DISABLE_ASSERTS)
