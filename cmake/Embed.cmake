# wheelmill_embed(FILE...)
#
# Lets this directory's sources take the text of FILE as a string literal, with #include "FILE.inc".
function(wheelmill_embed)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  include_directories(${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
