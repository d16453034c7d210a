// Collects errors and warnings while one file is loaded. Loading continues after an error, so that the user
// sees every mistake at once.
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
  // The decoded text of the file.
  std::string_view text() const { return into_.text; }
  // The number of errors so far. Warnings are not counted.
  size_t count() const { return errors_; }

  void error(Span span, Failure failure, Topic topic = Topic::schema);
  void error(Error error, Topic topic = Topic::schema);
  void warning(Span span, Failure failure, Topic topic);

  // Sorts the errors and warnings by position, and removes the duplicates that YAML aliases cause.
  void finish();

 private:
  std::string file_;
  Diagnostics& into_;
  size_t errors_ = 0;
};

}  // namespace wheelmill::workflow
