#include "compile/summary.hpp"

#include <fmt/core.h>

#include <map>

namespace wheelmill::compile {

std::string describe_compiles(const std::vector<Record>& records, const Strings& store_lines,
                              const Strings& other_lines) {
  std::map<Outcome, int> counts;
  std::map<std::string, int> uncached;
  std::map<std::string, int> remarks;
  StringMap examples;  // For a remark that asks the user to look at a file, but names none.
  double seconds_saved = 0;
  int remote_hits = 0;
  for (const auto& record : records) {
    ++counts[record.outcome];
    if (record.outcome == Outcome::reused && record.is_remote_hit) ++remote_hits;
    if (record.reads_python && !record.reason.contains(record.source))
      examples.try_emplace(record.reason, record.source);
    if (!record.reason.empty()) ++(record.outcome == Outcome::uncached ? uncached : remarks)[record.reason];
    if (record.outcome != Outcome::uncached && record.compile_milliseconds > record.milliseconds)
      seconds_saved += static_cast<double>(record.compile_milliseconds - record.milliseconds) / 1000;
  }
  auto text = fmt::format("wheelmill: {} compiled, {} reused, {} uncached", counts[Outcome::compiled],
                          counts[Outcome::reused], counts[Outcome::uncached]);
  if (counts[Outcome::failed] > 0) text += fmt::format(", {} failed", counts[Outcome::failed]);
  if (seconds_saved >= 1) text += fmt::format("; {} of CPU time saved", format_duration(seconds_saved));
  text += "\n";
  if (remote_hits > 0 || (counts[Outcome::reused] > 0 && !store_lines.empty()))
    text += fmt::format("  Cache hits: {} local, {} remote.\n", counts[Outcome::reused] - remote_hits,
                        remote_hits);
  for (const auto& line : store_lines) text += fmt::format("  {}\n", line);
  for (const auto& line : other_lines) text += fmt::format("  {}\n", line);
  for (const auto& [remark, count] : remarks) {
    const auto example = examples.contains(remark)
                             ? fmt::format(" ({}{})", examples[remark], count > 1 ? " and others" : "")
                             : "";
    text += fmt::format("  {}{}: {}\n", count_of(count, "file"), example, remark);
  }
  for (const auto& [reason, count] : uncached)
    text += fmt::format("  {} uncached: {}\n", count_of(count, "file"), reason);
  return text;
}

}  // namespace wheelmill::compile
