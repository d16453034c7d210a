#include "workflow/findings.hpp"

#include <algorithm>
#include <tuple>

namespace wheelmill::workflow {

void Findings::error(Span span, Failure failure, Topic topic) {
  error(std::move(failure).at(span).error(), topic);
}

void Findings::error(Error error, Topic topic) {
  error.file = file_;
  into_.remarks.push_back({std::move(error), topic});
  ++errors_;
}

void Findings::warning(Span span, Failure failure, Topic topic) {
  into_.remarks.push_back({std::move(failure).at(span).in(file_).error(), topic, false});
}

void Findings::finish() {
  const auto key = [](const Remark& remark) {
    return std::tie(remark.error.span.line, remark.error.span.column, remark.error.message);
  };
  auto& remarks = into_.remarks;
  std::ranges::sort(remarks, {}, key);
  remarks.erase(std::ranges::unique(remarks, {}, key).begin(), remarks.end());
  for (const auto& remark : remarks)
    (remark.is_error ? into_.errors : into_.warnings).push_back(remark.error);
}

}  // namespace wheelmill::workflow
