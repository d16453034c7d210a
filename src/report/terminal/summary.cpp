#include "report/terminal/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/files.hpp"
#include "report/terminal/cell_table.hpp"
#include "report/terminal/failures.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

constexpr size_t max_listed = 5;

// Lists the items that took the most time first. An item may have a note.
std::string costs_table(const std::map<std::string, Cost>& costs, const StringMap& notes = {}) {
  std::vector<std::pair<std::string, Cost>> sorted(costs.begin(), costs.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& item) { return item.second.seconds; });
  std::vector<Strings> rows;
  for (const auto& [name, cost] : sorted) {
    if (rows.size() == max_listed) {
      rows.push_back({fmt::format("and {} more", sorted.size() - max_listed)});
      break;
    }
    rows.push_back({name, count_of(cost.count, "compile"), format_duration(cost.seconds)});
    if (const auto note = value_or(notes, name); !note.empty()) rows.back().push_back(printable(note));
  }
  return format_table(rows);
}

std::string compiles_text(const Tally& tally) {
  const auto& [compiled, reused, uncached, saved, remote] = tally.compiles;
  if (!tally.compiles.any()) return {};
  auto text = fmt::format("\nCompiles: {} done, {} reused, {} uncached.", compiled, reused, uncached);
  if (saved > 0) text += fmt::format(" Reuse saved {} of CPU time.", format_duration(saved));
  text += "\n";
  if (remote > 0) text += fmt::format("Cache hits: {} local, {} remote.\n", reused - remote, remote);

  auto repeated = tally.python_bound;
  std::erase_if(repeated, [](const auto& item) { return item.second.count < 2; });
  if (!repeated.empty()) {
    text += "These files cannot be shared with another Python:\n" + costs_table(repeated, tally.python_uses);
  }
  if (!tally.uncached.empty()) text += "Uncached, by reason:\n" + costs_table(tally.uncached);
  return text;
}

std::string tests_text(const Tally& tally) {
  std::string text;
  for (const auto& job : tally.jobs) {
    for (const auto& tests : job.tests) {
      text += fmt::format("  {}: {}{}\n", printable(job.cell.name),
                          job.tests.size() > 1 ? printable(tests.name) + ": " : "", store::describe(tests));
      const size_t listed = std::min(tests.failures.size(), max_listed);
      for (const auto& test : std::span(tests.failures).first(listed))
        text += fmt::format(
            "    {}\n", printable(test.name + ": " + test.message.substr(0, test.message.find('\n')), 200));
      if (tests.failed > listed) text += fmt::format("    and {} more\n", tests.failed - listed);
    }
  }
  return text.empty() ? "" : "\nTests:\n" + text;
}

bool is_failed_test(const JobTally& job, const store::Annotation& annotation) {
  return std::ranges::any_of(job.tests, [&](const auto& tests) {
    return std::ranges::count(tests.failures, annotation.title, &store::FailedTest::name) > 0;
  });
}

std::string annotations_text(const Tally& tally) {
  constexpr size_t most = 10;
  std::vector<Strings> rows;
  size_t count = 0;
  for (const auto& job : tally.jobs) {
    for (const auto& annotation : job.annotations) {
      if (!is_failed_test(job, annotation) && ++count <= most)
        rows.push_back({job.cell.name, printable(store::describe(annotation), 200)});
    }
  }
  if (count > most) rows.push_back({fmt::format("and {} more", count - most)});
  return rows.empty() ? "" : "\nAnnotations:\n" + format_table(rows);
}

// Lists each wheel by its path, and the other files of an artifact by their directory.
std::string artifacts_text(const Tally& tally) {
  std::vector<Strings> rows;
  for (const auto& [name, artifact] : tally.artifacts) {
    Cost others;
    uint64_t bytes = 0;
    for (const auto& file : artifact.files) {
      if (file.path.ends_with(".whl") || artifact.files.size() == 1) {
        rows.push_back({artifact.directory + "/" + file.path, format_size(file.size)});
      } else {
        ++others.count;
        bytes += file.size;
      }
    }
    if (others.count > 0) {
      rows.push_back({artifact.directory + "/",
                      fmt::format("{} in {}", format_size(bytes), count_of(others.count, "file"))});
    }
  }
  return rows.empty() ? "" : "\nArtifacts:\n" + format_table(rows);
}

std::string published_text(const Tally& tally) {
  std::vector<Strings> rows;
  rows.reserve(tally.published.size());
  for (const auto& [key, file] : tally.published) {
    rows.push_back({file.release.empty() ? "package index" : "release " + file.release, file.name,
                    format_size(file.size)});
  }
  return rows.empty() ? "" : "\nPublished, on this machine only:\n" + format_table(rows);
}

std::string audit_text(const Tally& tally) {
  if (tally.wheels.empty()) return {};
  std::string details;
  size_t faulty = 0;
  for (const auto& [name, findings] : tally.wheels) {
    if (findings.empty()) continue;
    ++faulty;
    details += fmt::format("  {}\n", printable(name));
    for (const auto& [rule, severity, message] : findings) {
      details += fmt::format("    {}: {} [{}]\n", severity, printable(message), rule);
    }
  }
  return fmt::format("\nAudit: {}, {} with findings\n{}", count_of(tally.wheels.size(), "wheel"),
                     faulty == 0 ? "none" : std::to_string(faulty), details);
}

std::string replaced_text(const Tally& tally) {
  std::vector<Strings> rows;
  rows.reserve(tally.replaced.size());
  for (const auto& replaced : tally.replaced) rows.push_back({store::describe(replaced)});
  return rows.empty() ? "" : "\nChanged by wheelmill.toml:\n" + format_table(rows);
}

std::string advice_text(const Tally& tally) {
  if (state_of(tally.end, false) == "success" || tally.is_running || !tally.has_work_left()) return {};
  // Only the most recently failed jobs still have their files.
  const auto open = std::ranges::find_if(tally.jobs, [](const JobTally& job) {
    return job.finished && !job.finished->left_directory.empty() &&
           (job.finished->is_remote || is_directory(job.finished->left_directory));
  });
  const auto text = open == tally.jobs.end()
                        ? ""
                        : fmt::format("To look inside a failed job: wheelmill shell {} {}\n", tally.start.id,
                                      open->cell.job + 1);
  return text + fmt::format("To resume: wheelmill rerun {} --failed\n", tally.start.id);
}

}  // namespace

std::string format_start(const store::RunStarted& start) {
  return fmt::format("Run {}: {}, on {} of {} at {}{}{}\n", start.id, printable(start.title), start.event,
                     start.ref, start.commit.substr(0, 7),
                     start.uncommitted_changes ? ", with uncommitted changes" : "",
                     start.resumes.empty() ? "" : ", resumed from run " + start.resumes);
}

std::string format_summary(const Tally& tally, const store::RunDirectory& directory,
                           const SummaryForm& form) {
  auto text = fmt::format("\nRun {}: {}{}\n\n", tally.start.id, state_of(tally.end, tally.is_running),
                          tally.end          ? " in " + format_duration(tally.end->seconds)
                          : tally.is_running ? ""
                                             : ", because wheelmill was killed");
  text += format_cells(tally, form.window) + tests_text(tally) + annotations_text(tally) +
          compiles_text(tally) + artifacts_text(tally) + published_text(tally) + audit_text(tally) +
          replaced_text(tally);
  text += format_failures(tally, directory, form.logs_were_printed);
  text += fmt::format("\nLogs: {}\n", directory.logs());
  for (const auto& note : tally.notes) text += fmt::format("note: {}\n", note);
  return text + advice_text(tally);
}

}  // namespace wheelmill::report
