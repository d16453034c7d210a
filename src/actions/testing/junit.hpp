// Parses test results in JUnit's XML format. The format has no strict standard, so the parser accepts the
// variants that pytest, Maven and other tools write.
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
  // The remaining fields are set only for a failed test.
  std::string message;
  std::string file;  // The path from the report or from the traceback. Empty if neither has one.
  int line = 0;
};

// Test suites may be nested. An XML syntax error includes its line number.
Result<std::vector<TestCase>> parse_junit(std::string_view xml);

// Keeps one result for each test that ran more than once: the last one that did not fail, or else the first
// failure. Returns the number of results that were removed.
size_t merge_retries(std::vector<TestCase>& tests);

}  // namespace wheelmill::actions
