// What became of each source file, as the launcher logs it for the run's summary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace wheelmill::compile {

enum class Outcome {
  compiled,  // Compiled and stored.
  reused,    // Taken from the cache, or from another cell that was compiling it.
  uncached,  // Compiled as the build asked, and not stored.
  failed,    // The compiler reported an error.
};

struct Record {
  Outcome outcome = Outcome::uncached;
  std::string source;                 // Relative to its project.
  std::string reason;                 // Why it is uncached. Names an option or variable, never its value.
  uint64_t milliseconds = 0;          // The CPU time of this call.
  uint64_t compile_milliseconds = 0;  // The CPU time of the compile, here or where it was first done.
  bool reads_python = false;          // It read Python.h, so other Python versions cannot share it.
  uint64_t peak_bytes = 0;    // The most memory that one of its tools took; 0 if none ran, or if unknown.
  uint64_t object_bytes = 0;  // The size of its output; 0 if unknown.
  // The cached object differed from a fresh compile. The engine acts on this at once, so a run's history does
  // not store it.
  bool failed_verification = false;

  bool operator==(const Record&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.outcome, self.source, self.reason, self.milliseconds, self.compile_milliseconds,
                    self.reads_python, self.peak_bytes, self.object_bytes, self.failed_verification);
  }
};

// Returns one line of the log, with tabs between these fields: the outcome, both times, "python" or "-", the
// source, the reason, both sizes, and "differs" or "-".
std::string format_record(const Record& record);
// Skips lines that are damaged or unfinished.
std::vector<Record> parse_records(std::string_view log);

}  // namespace wheelmill::compile
