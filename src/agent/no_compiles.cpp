// Implements compiles.hpp for macOS, which has no compiler launcher.
#include "agent/compiles.hpp"

namespace wheelmill::agent {

void share_compiles(const JobSpec& /*spec*/, const Layout& /*layout*/, JobPlace& place) {
  place.notes.push_back(fmt::format("the compile cache is not available on {}", place.os));
}

Result<std::string> read_compiles(const ReadActivity& /*request*/) {
  return fail("the compile cache needs Linux");
}

std::jthread suspend_job_with_engine() { return {}; }

std::vector<int> processes_under(int process) { return {process}; }

Result<int> launch_compiler(const Strings& /*arguments*/) { return fail("the compile cache needs Linux"); }

Result<int> serve_as_worker(const JobSpec& /*spec*/, const std::string& /*directory*/,
                            const std::string& /*ledger*/) {
  return fail("a worker needs Linux");
}

Result<int> run_confined_tool(const std::string& /*writable*/, const Strings& /*arguments*/) {
  return fail("a worker needs Linux");
}

std::string evict_objects(const std::string& /*objects*/, const SweepLimits& /*limits*/) { return {}; }

}  // namespace wheelmill::agent
