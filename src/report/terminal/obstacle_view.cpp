// The part of plan_view.hpp that shows what will stop a run.
#include <algorithm>
#include <set>

#include "report/terminal/plan_view.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

std::string_view heading_of(plan::Effect effect) {
  switch (effect) {
    case plan::Effect::stops: return "What will stop the run";
    case plan::Effect::may_stop: return "What may stop the run";
    case plan::Effect::prevents_sharing: break;
  }
  return "What will not be shared";
}

std::string format_obstacle(const plan::Obstacle& obstacle) {
  const auto& error = obstacle.error;
  const auto place = error.file.empty() ? "" : fmt::format("{}:{}: ", error.file, error.span.line);
  const auto cells = obstacle.cells > 1 ? fmt::format(" ({} cells)", obstacle.cells) : "";
  return fmt::format("  {}{}\n", printable(place + error.message), cells);
}

}  // namespace

Strings advised_flags(const std::vector<plan::Obstacle>& obstacles) {
  std::set<std::string> flags;
  for (const auto& obstacle : obstacles) flags.insert(obstacle.flags.begin(), obstacle.flags.end());
  return {flags.begin(), flags.end()};
}

std::string advised_replacements(const std::vector<plan::Obstacle>& obstacles) {
  Strings tables;
  std::set<std::string> steps;
  for (const auto& obstacle : obstacles) {
    // Two replacements for one step would be an error. They differ only from their reason on.
    const auto& table = obstacle.replacement;
    if (!table.empty() && steps.insert(table.substr(0, table.find("\nreason"))).second)
      tables.push_back(table);
  }
  return join(tables, "\n");
}

std::string format_obstacles(const std::vector<plan::Obstacle>& obstacles) {
  std::string text;
  for (size_t i = 0; i < obstacles.size(); ++i) {
    const auto& obstacle = obstacles[i];
    if (i == 0 || obstacles[i - 1].effect != obstacle.effect)
      text += fmt::format("\n{}:\n", heading_of(obstacle.effect));
    text += format_obstacle(obstacle);
    // Neighbours with the same help share it.
    const auto& help = obstacle.error.help;
    const bool is_repeated = i + 1 < obstacles.size() && obstacles[i + 1].effect == obstacle.effect &&
                             obstacles[i + 1].error.help == help;
    if (!help.empty() && !is_repeated) text += fmt::format("    help: {}\n", printable(help));
  }
  if (const auto flags = advised_flags(obstacles); !flags.empty())
    text += fmt::format("\nAdd these flags to `plan` and `run`:\n\n{}\n", printable(join(flags, " ")));
  if (const auto lines = advised_replacements(obstacles); !lines.empty())
    text += "\nAdd these lines to wheelmill.toml:\n\n" + lines;
  return text;
}

}  // namespace wheelmill::report
