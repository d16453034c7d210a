# What `cmake --install` lays out, which is also what the wheel holds. All paths in it are relative, so the
# tree can be moved.
install(TARGETS wheelmill DESTINATION bin)
install(TARGETS wheelmill-agent wheelmill-hook DESTINATION ${WHEELMILL_LIBEXEC})
install(FILES LICENSE DESTINATION share/doc/wheelmill)

# Installs what `wheelmill ARGUMENTS...` prints as share/DIRECTORY/NAME.
function(wheelmill_install_output directory name)
  set(file ${PROJECT_BINARY_DIR}/share/${directory}/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${directory})
  add_custom_command(OUTPUT ${file} COMMAND wheelmill ${ARGN} > ${file} DEPENDS wheelmill)
  add_custom_target(share-${name} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION share/${directory})
endfunction()

wheelmill_install_output(man/man1 wheelmill.1 manual)
wheelmill_install_output(bash-completion/completions wheelmill completions bash)
wheelmill_install_output(zsh/site-functions _wheelmill completions zsh)
wheelmill_install_output(fish/vendor_completions.d wheelmill.fish completions fish)

if(WHEELMILL_BUNDLE)
  include(cmake/Bundle.cmake)
else()
  set_target_properties(wheelmill PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
