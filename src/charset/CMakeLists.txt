# Only Boost's headers are used.
find_path(WHEELMILL_BOOST_LOCALE_HEADERS boost/locale/utf.hpp REQUIRED)

wheelmill_library(charset USES base)
target_include_directories(wheelmill-charset-lib SYSTEM PRIVATE ${WHEELMILL_BOOST_LOCALE_HEADERS})
