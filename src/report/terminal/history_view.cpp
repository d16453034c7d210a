#include "report/terminal/history_view.hpp"

#include <array>
#include <ctime>

#include "base/files.hpp"
#include "report/model/tally.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

std::string time_text(int64_t milliseconds, bool utc) {
  const std::time_t time = milliseconds / 1000;
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), utc ? "%FT%TZ" : "%F %R",
                                     utc ? gmtime_r(&time, &parts) : localtime_r(&time, &parts))};
}

}  // namespace

std::string format_runs(const std::vector<ListedRun>& runs) {
  if (runs.empty()) return "There are no runs yet.\n";
  std::vector<Strings> rows{{"run", "result", "started", "time", "repository", "workflow", "ref", "commit"}};
  for (const auto& [run, is_running] : runs) {
    const auto& start = run.start;
    rows.push_back({start.id, std::string(state_of(run.end, is_running)), time_text(run.started_ms, false),
                    run.end ? format_duration(run.end->seconds) : "", file_name(start.directory),
                    printable(start.title, 40), start.ref.substr(start.ref.find('/', 5) + 1),
                    start.commit.substr(0, 7) + (start.uncommitted_changes ? " (uncommitted)" : "")});
  }
  return format_table(rows);
}

json::Value runs_json(const std::vector<ListedRun>& runs) {
  json::Array items;
  for (const auto& [run, is_running] : runs) {
    const auto& start = run.start;
    items.emplace_back(json::Object{{"id", start.id},
                                    {"result", state_of(run.end, is_running)},
                                    {"started", time_text(run.started_ms, true)},
                                    {"seconds", run.end ? run.end->seconds : json::Value()},
                                    {"folder", start.directory},
                                    {"workflow", start.workflow},
                                    {"title", start.title},
                                    {"event", start.event},
                                    {"ref", start.ref},
                                    {"commit", start.commit},
                                    {"uncommitted_changes", start.uncommitted_changes},
                                    {"resumes", start.resumes.empty() ? json::Value() : start.resumes}});
  }
  return json::Object{{"runs", std::move(items)}};
}

}  // namespace wheelmill::report
