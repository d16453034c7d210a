# Unity builds that let two files use the same private name.
#
# A unity build compiles many source files as one, so that shared headers are read once. That makes the build
# and clang-tidy several times faster. But it also merges the files' unnamed namespaces. So this module reads the
# names that each file declares, and never puts files with a common name into one unit.
#
# It relies on clang-format's layout, in which each declaration at namespace scope begins in the first column.

set(WHEELMILL_UNITY_FILES 40) # The most files in one unit.

# Sets `result` to the names that this C++ text declares at namespace scope.
function(wheelmill_declared_names result text)
  # Template arguments can hold brackets that would end a declaration's head too early.
  foreach(depth RANGE 2)
    string(REGEX REPLACE "<[^<>\n]*>" "" text "${text}")
  endforeach()
  string(REGEX MATCHALL "\n[A-Za-z][^]\n(={;[\\\"]*" names "${text}")
  list(FILTER names EXCLUDE REGEX "^\n(namespace|template|using [a-z_]+::|using namespace|TEST|RC_GTEST)")
  list(TRANSFORM names REPLACE "( final)? : .*| +$" "")
  list(TRANSFORM names REPLACE "^.*[\n *&]" "")
  list(FILTER names INCLUDE REGEX "^[A-Za-z_0-9]+$")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `result` to whether the two lists have an item in common.
function(wheelmill_lists_overlap result first second)
  set(rest ${first})
  list(REMOVE_ITEM rest "" ${second})
  string(COMPARE NOTEQUAL "${rest}" "${first}" overlaps)
  set(${result} ${overlaps} PARENT_SCOPE)
endfunction()

# wheelmill_unity_units(TARGET [directories of the headers whose names its files see unqualified...])
function(wheelmill_unity_units target)
  get_target_property(is_unity ${target} UNITY_BUILD)
  if(NOT is_unity)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)

  list(TRANSFORM ARGN APPEND /*.hpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE headers ${patterns})
  set(header_names)
  foreach(header ${headers})
    file(READ ${header} text)
    wheelmill_declared_names(names "${text}")
    list(APPEND header_names ${names})
  endforeach()

  get_target_property(sources ${target} SOURCES)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})
  foreach(source ${sources})
    file(READ ${source} text)
    string(REGEX MATCH "\nnamespace {.*\n}  // namespace\n" private_text "${text}")
    wheelmill_declared_names(private_names "${private_text}")
    wheelmill_declared_names(names "${text}")
    # A private name that a header declares too would confuse any file that uses the header's.
    wheelmill_lists_overlap(must_stand_alone "${private_names}" "${header_names}")
    if(must_stand_alone)
      message(VERBOSE "${source} is compiled alone, because a header declares one of its private names")
      continue()
    endif()

    foreach(unit RANGE 999)
      wheelmill_lists_overlap(hides "${private_names}" "${names_of_${unit}}")
      wheelmill_lists_overlap(is_hidden "${names}" "${private_names_of_${unit}}")
      list(LENGTH files_of_${unit} size)
      if(NOT hides AND NOT is_hidden AND size LESS WHEELMILL_UNITY_FILES)
        list(APPEND names_of_${unit} ${names})
        list(APPEND private_names_of_${unit} ${private_names})
        list(APPEND files_of_${unit} ${source})
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
        break()
      endif()
    endforeach()
  endforeach()
endfunction()
