#include "agent/isolation/wine.hpp"

#include <fcntl.h>

#include "agent/isolation/place.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {

Result<Command> prepare_wine(const JobPlace& place) {
  const auto agent = TRY(find_windows_agent(parent_path(place.agent)));
  auto environment = place.environment;
  environment.erase("LD_PRELOAD");
  if (!find_program("wine", environment["PATH"]))
    return fail("wine is not on the PATH").help("install the packages wine and wine64");
  // Disable Mono and Gecko, or wine would ask whether to download them.
  environment.insert({{"WINEDEBUG", "-all"}, {"WINEDLLOVERRIDES", "mscoree,mshtml="}});

  // The first wine program starts wine's services. Run it on /dev/null, or the services would keep the
  // agent's stream open. It selects Windows 10, because wine's default, Windows 7, is too old for node and
  // Python.
  const Fd nothing = TRY(open_file("/dev/null", O_RDWR));
  const int status = TRY(wait_for(TRY(spawn({{"wine", "winecfg", "-v", "win10"}, environment},
                                            {nothing.get(), nothing.get(), nothing.get()}))));
  if (status != 0)
    return fail("winecfg ended with status {}", status).help("check that `wine cmd` works outside wheelmill");
  // Enable mscoree again for .NET. Disable the debugger, which would wait for a click after a crash.
  // Python's `platform` module, and so pip, would crash in wine 8's WMI. It works without its _wmi module.
  environment["WINEDLLOVERRIDES"] = "winedbg.exe,_wmi.pyd=";
  return Command{{"wine", agent, "inner", file_name(place.workspace), place.shared_tools},
                 std::move(environment)};
}

}  // namespace wheelmill::agent
