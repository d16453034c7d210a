#include "workflow/findings.hpp"

#include <algorithm>
#include <tuple>

namespace wheelmill::workflow {

void Findings::error(Span span, Failure failure, Topic topic) {
  error(std::move(failure).at(span).error(), topic);
}

void Findings::error(Error error, Topic topic) {
  error.file = file_;
  into_.all.push_back({std::move(error), topic});
  ++errors_;
}

void Findings::warning(Span span, Failure failure, Topic topic) {
  into_.all.push_back({std::move(failure).at(span).in(file_).error(), topic, false});
}

void Findings::finish() {
  const auto key = [](const Diagnostic& diagnostic) {
    return std::tie(diagnostic.error.span.line, diagnostic.error.span.column, diagnostic.error.message);
  };
  auto& all = into_.all;
  std::ranges::sort(all, {}, key);
  all.erase(std::ranges::unique(all, {}, key).begin(), all.end());
  for (const auto& diagnostic : all)
    (diagnostic.is_error ? into_.errors : into_.warnings).push_back(diagnostic.error);
}

}  // namespace wheelmill::workflow
