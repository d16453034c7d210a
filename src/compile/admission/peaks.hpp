// The memory that a tool is expected to need for a file, learnt from earlier compiles.
#pragma once

#include <cstdint>
#include <string>

namespace wheelmill::compile {

// One run of a tool.
struct Task {
  std::string tool;
  std::string architecture;  // For a tool that is run once for each.
  int threads = 1;
  uint64_t first_guess = 0;  // In bytes for each thread, until something is known.
  bool is_short = false;     // It is expected to take about a second at most.
};

inline constexpr uint64_t gigabyte = 1'000'000'000;

// Goes by the file's last compile, else by the largest in its directory, else by the task's first guess.
uint64_t expected_peak(const std::string& objects, const std::string& source, const Task& task);
void learn_peak(const std::string& objects, const std::string& source, const Task& task, uint64_t bytes);

}  // namespace wheelmill::compile
