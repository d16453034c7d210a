// Collects the errors and warnings of one file while it is read.
#pragma once

#include <string>
#include <utility>

#include "base/error.hpp"
#include "workflow/load.hpp"

namespace wheelmill::workflow {

class Findings {
 public:
  Findings(std::string file, Diagnostics& into) : file_(std::move(file)), into_(into) {}

  const std::string& file() const { return file_; }
  // How many errors there are so far.
  size_t count() const { return errors_; }

  void error(Span span, Failure failure, Topic topic = Topic::schema);
  void error(Error error, Topic topic = Topic::schema);
  void warning(Span span, Failure failure, Topic topic);

  // Puts the lists in the file's order, and drops the repeats that aliases cause.
  void finish();

 private:
  std::string file_;
  Diagnostics& into_;
  size_t errors_ = 0;
};

}  // namespace wheelmill::workflow
