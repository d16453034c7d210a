#include "app/remote_gc.hpp"

#include <atomic>
#include <thread>

#include "app/config/installation.hpp"
#include "backend/session.hpp"
#include "backend/used_machines.hpp"

namespace wheelmill::app {
namespace {

constexpr size_t machines_at_once = 8;

std::string clean_machine(backend::UsedMachine machine, const Settings& settings, const GarbageLimits& limits,
                          const std::string& agent_program) {
  auto& offer = machine.offer;
  // A busy node is skipped, because the wait for it could take days.
  offer.slurm.options.emplace_back("--immediate=10");
  auto spec = backend::spec_for(offer, {.purpose = agent::Purpose::cleanup});
  spec.isolation = agent::Isolation::none;
  spec.cleanup_limits = limits.each;
  if (!machine.node.empty()) spec.shared_cache_directory = settings.cache_directory;
  std::string report;
  const auto collect = [&](const agent::Progress& progress) {
    if (progress.kind == agent::Progress::Kind::working) report += progress.text;
  };
  backend::Session session(offer, {.minutes = 10, .node = machine.node, .brings_agent = true});
  if (const auto opened = session.open(agent_program, spec, collect, {}); !opened)
    return fmt::format("{}: Skipped: {}\n", machine.name(), opened.error().message);
  std::string text;
  for (const auto line : split_lines(report.empty() ? "Removed nothing" : std::string_view(report)))
    text += fmt::format("{}: {}\n", machine.name(), line);
  return text;
}

}  // namespace

Result<std::string> collect_remote_garbage(const Settings& settings, const GarbageLimits& limits) {
  const auto machines = backend::used_machines(settings.cache_directory, settings.runners);
  const auto agent_program = TRY(agent_directory()) + "/wheelmill-agent";
  Strings reports(machines.size());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(machines.size(), machines_at_once));
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < machines.size(); i = next++)
        reports[i] = clean_machine(machines[i], settings, limits, agent_program);
    });
  }
  threads.clear();
  return join(reports, "");
}

}  // namespace wheelmill::app
