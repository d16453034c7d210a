#include "workflow/findings.hpp"

#include <algorithm>
#include <tuple>

namespace wheelmill::workflow {
namespace {

void tidy(std::vector<Error>& errors) {
  const auto key = [](const Error& error) {
    return std::tie(error.span.line, error.span.column, error.message);
  };
  std::ranges::sort(errors, {}, key);
  errors.erase(std::ranges::unique(errors, {}, key).begin(), errors.end());
}

}  // namespace

void Findings::error(Span span, Failure failure) { error(std::move(failure).at(span).error()); }

void Findings::error(Error error) {
  error.file = file_;
  into_.errors.push_back(std::move(error));
}

void Findings::warning(Span span, Failure failure) {
  into_.warnings.push_back(std::move(failure).at(span).in(file_).error());
}

void Findings::finish() {
  tidy(into_.errors);
  tidy(into_.warnings);
}

}  // namespace wheelmill::workflow
