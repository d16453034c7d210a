# Beast, which is only headers, parses requests.
find_path(WHEELMILL_BOOST_HEADERS boost/beast/http/parser.hpp REQUIRED)

# Only its headers: client/transfer.cpp loads the library when it is needed.
find_package(CURL REQUIRED)

wheelmill_library(forge USES base agent expr wheel store PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(wheelmill-forge-lib SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${WHEELMILL_BOOST_HEADERS})
wheelmill_embed(twine_options.py)
# Beast 1.74 has a mistaken assertion, which a last chunk trips when it arrives in two parts.
target_compile_definitions(wheelmill-forge-lib PRIVATE BOOST_DISABLE_ASSERTS)
