wheelmill_library(app USES base charset hash json zip http compile remote agent workflow plan wheel check store forge scaffold backend pool actions run report PRIVATE ${WHEELMILL_TOML_LIBRARY})
target_compile_definitions(wheelmill-app-lib PRIVATE WHEELMILL_LIBEXEC="${WHEELMILL_LIBEXEC}")
