// What happened to each source file in a build.
//
// Each launcher appends one line for each source file to a shared log. The engine reads the log for its live
// view and its summary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace wheelmill::compile {

enum class Outcome {
  compiled,  // Compiled and stored.
  reused,    // A cache hit, possibly after waiting for another cell to compile the file.
  uncached,  // Compiled as the build asked, and not stored.
  failed,    // The compiler reported an error.
};

// The last remark in the reason of a file that is compiled for each Python begins with this.
inline constexpr std::string_view python_remark = "not shared with another Python: ";

struct Record {
  Outcome outcome = Outcome::uncached;
  std::string source;  // The source file's path in its project.
  // Why the file is uncached, or a remark about the compile. It may name an option or an environment
  // variable, but never its value, which could be a secret.
  std::string reason;
  uint64_t milliseconds = 0;  // The CPU time of this call.
  // The CPU time of the compile. For a cache hit, that of the original compile.
  uint64_t compile_milliseconds = 0;
  bool reads_python = false;  // The file uses Python.h, so other Python versions cannot share it.
  uint64_t peak_bytes = 0;    // The most memory that one of its tools used. 0 if unknown or if none ran.
  uint64_t object_bytes = 0;  // The size of the output file. 0 if unknown.
  // The cached object differed from a fresh compile. The engine acts on this at once, so a run's history does
  // not store it.
  bool failed_verification = false;
  bool is_remote_hit = false;  // This call downloaded the object from the remote store.

  bool operator==(const Record&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.outcome, self.source, self.reason, self.milliseconds, self.compile_milliseconds,
                    self.reads_python, self.peak_bytes, self.object_bytes, self.failed_verification,
                    self.is_remote_hit);
  }
};

// Returns one line of the log, with tabs between these fields: the outcome, both times, "python" or "-", the
// source, the reason, both sizes, "differs" or "-", and "remote" or "-".
std::string format_record(const Record& record);
// Skips lines that are damaged or unfinished.
std::vector<Record> parse_records(std::string_view log);

}  // namespace wheelmill::compile
