#include "run/prepare/runnable.hpp"

#include "base/suggestions.hpp"
#include "run/job/job.hpp"

namespace wheelmill::run {

std::function<std::string(const plan::Cell&)> without_runner(backend::Runners runners) {
  return [runners = std::move(runners)](const plan::Cell& cell) -> std::string {
    const auto labels = labels_of(cell);
    if (backend::choose_runner(runners, labels)) return {};
    return fmt::format("no runner has the {} {}", labels.size() == 1 ? "label" : "labels", list_of(labels));
  };
}

}  // namespace wheelmill::run
