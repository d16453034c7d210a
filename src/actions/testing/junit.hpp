// Test results in JUnit's XML, as pytest, Maven and others write it.
#pragma once

#include <vector>

#include "base/error.hpp"

namespace wheelmill::actions {

struct TestCase {
  enum class Outcome { passed, failed, skipped };

  std::string class_name;
  std::string name;
  Outcome outcome = Outcome::passed;
  double seconds = 0;
  // Of a failure.
  std::string message;
  std::string file;  // As the report or its traceback has it; empty when neither does.
  int line = 0;
};

// Suites may nest. The error has the line.
Result<std::vector<TestCase>> parse_junit(std::string_view xml);

// Of the tests that ran more than once, a pass is kept, or else the first failure. Returns how many went.
size_t merge_retries(std::vector<TestCase>& tests);

}  // namespace wheelmill::actions
