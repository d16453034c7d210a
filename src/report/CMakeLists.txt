# Link cmark statically, so that wheelmill does not spend time loading it at every start.
find_library(WHEELMILL_cmark_ARCHIVE libcmark-gfm.a REQUIRED)
find_library(WHEELMILL_cmark_extensions_ARCHIVE libcmark-gfm-extensions.a REQUIRED)
find_library(WHEELMILL_isal_LIBRARY isal REQUIRED)

wheelmill_library(report USES base hash json plan check store
                  PRIVATE ${WHEELMILL_cmark_extensions_ARCHIVE} ${WHEELMILL_cmark_ARCHIVE} ${WHEELMILL_isal_LIBRARY})
target_include_directories(wheelmill-report-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# join_web_files(NAME FILE...) joins files of html/web into one string literal in NAME.inc, which
# html/page.cpp includes.
function(join_web_files name)
  set(joined)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/web/${file})
    file(READ html/web/${file} text)
    string(APPEND joined "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"web(@joined@)web\"\n" @ONLY)
endfunction()

join_web_files(page.html page.html)
join_web_files(history.html history.html)
join_web_files(history.css base.css)
join_web_files(history.js dom.js words.js theme.js history.js)
join_web_files(build.html build.html)
join_web_files(build.css base.css overview.css)
join_web_files(build.js dom.js words.js theme.js lanes.js compiles.js build.js)
join_web_files(run.html run.html)
join_web_files(run.css base.css overview.css logs.css)
join_web_files(run.js dom.js words.js theme.js packed.js cells.js ansi.js line.js log.js viewer.js search.js logs.js
               overview.js matrix.js lanes.js timeline.js compiles.js results.js summaries.js main.js)
