#include "agent/isolation/wine.hpp"

#include <fcntl.h>

#include "agent/isolation/place.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {

Result<Command> prepare_wine(const JobPlace& place) {
  const auto agent = TRY(find_windows_agent(parent_path(place.agent)));
  auto environment = place.environment;
  if (!find_program("wine", environment["PATH"]))
    return fail("wine is not on the PATH").help("install the packages wine and wine64");
  // Without Mono and Gecko, wine would ask whether to download them.
  environment.insert({{"WINEDEBUG", "-all"}, {"WINEDLLOVERRIDES", "mscoree,mshtml="}});

  // The first program starts wine's services, which would keep the stream open. wine's own choice, Windows 7,
  // is too old for node and Python.
  const Fd nothing = TRY(open_file("/dev/null", O_RDWR));
  const int status = TRY(wait_for(TRY(spawn({{"wine", "winecfg", "-v", "win10"}, environment},
                                            {nothing.get(), nothing.get(), nothing.get()}))));
  if (status != 0) return fail("winecfg ended with status {}", status).help("try `wine cmd` by itself");
  // .NET needs mscoree. After a crash, the debugger would wait for a click.
  environment["WINEDLLOVERRIDES"] = "winedbg.exe=";
  return Command{{"wine", agent, "inner", file_name(place.workspace)}, std::move(environment)};
}

}  // namespace wheelmill::agent
