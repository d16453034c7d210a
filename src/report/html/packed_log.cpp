#include "report/html/packed_log.hpp"

#include <fcntl.h>

#include "base/files.hpp"

namespace wheelmill::report {
namespace {

// Calls `take` with blocks of whole lines. Output that a running cell appends during the read is ignored.
Result<> read_blocks(const std::string& path, const std::function<Result<>(std::string_view)>& take) {
  constexpr uint64_t block_bytes = 256 << 10;
  const auto info = file_info(path);
  if (!info) return {};
  const Fd file = TRY(open_file(path, O_RDONLY));
  std::string text;
  for (uint64_t left = info->size; left > 0;) {
    const size_t held = text.size();
    text.resize(held + std::min(left, block_bytes));
    const size_t count = TRY(read_some(file.get(), std::span(text).subspan(held)));
    text.resize(held + count);
    left = count == 0 ? 0 : left - count;
    const size_t last_end = std::string_view(text).substr(held).rfind('\n');
    if (last_end == std::string_view::npos) continue;
    TRY(take(std::string_view(text).substr(0, held + last_end + 1)));
    text.erase(0, held + last_end + 1);
  }
  return text.empty() ? Result<>() : take(text + "\n");
}

// Returns the log line that starts each step, followed by the line that ends the cell.
Strings headings_of(const JobTally& job, const std::vector<StepTimes>& steps) {
  Strings headings;
  const auto add = [&](const store::Event& event) {
    const auto text = store::log_text(event);
    headings.push_back(text.substr(0, text.find('\n')));
  };
  for (const auto& step : steps) {
    if (step.conclusion == store::Conclusion::skipped) {
      add(store::StepFinished{0, step.name, store::Conclusion::skipped});
    } else {
      add(store::StepStarted{0, step.name});
    }
  }
  if (job.finished) add(*job.finished);
  return headings;
}

}  // namespace

Result<json::Object> pack_log(Page& page, const std::string& path, const JobTally& job,
                              const std::vector<StepTimes>& steps, bool is_running) {
  const auto headings = headings_of(job, steps);
  std::vector<size_t> starts;  // The line numbers of the headings found so far.
  json::Array blocks;
  size_t lines = 0;
  TRY(read_blocks(path, [&](std::string_view block) -> Result<> {
    const size_t text = TRY(page.pack(block));
    blocks.emplace_back(json::Object{{"line", lines}, {"text", text}});
    for (size_t at = 0, end = 0; at < block.size(); at = end + 1, ++lines) {
      end = block.find('\n', at);
      if (starts.size() < headings.size() && block.substr(at, end - at) == headings[starts.size()])
        starts.push_back(lines);
    }
    return {};
  }));

  json::Array folds;
  for (size_t i = 0; i < std::min(steps.size(), starts.size()); ++i) {
    const auto& step = steps[i];
    folds.emplace_back(json::Object{
        {"line", starts[i]},
        {"end", i + 1 < starts.size() ? starts[i + 1] : lines},
        {"name", step.name},
        {"seconds", step.seconds},
        {"result", step.conclusion ? name_of(*step.conclusion) : state_of(job.finished, is_running)}});
  }
  return json::Object{{"lines", lines}, {"blocks", std::move(blocks)}, {"folds", std::move(folds)}};
}

}  // namespace wheelmill::report
