// One run of cicc.exe or ptxas.exe, as nvcc.exe has started it: its cache key, and its result as an Entry.
//
// The key leaves out the directories of the source files. An Entry has placeholders where the output only
// names a file, as in a line table. If the code itself contains a path, the Entry fits only runs with the
// same path.
#pragma once

#include "compile/executor/task.hpp"
#include "compile/intercept/marked_text.hpp"
#include "compile/storage/entry.hpp"

namespace wheelmill::compile {

class ToolRun {
 public:
  // Reads the run's input. An error says why the run cannot be cached.
  static Result<ToolRun> recognise(const Command& command, const std::string& digest_cache);

  const Task& task() const { return task_; }
  // Identifies the tool, and the version of MSVC that it imitates.
  const std::string& toolchain() const { return toolchain_; }
  const std::string& shared_key() const { return key_; }
  // For a run that the Entry under the shared key does not fit.
  std::string key_with_paths() const;

  bool fits(const Entry& entry) const;
  bool has_same_paths(const Entry& entry) const { return entry.origin == paths_digest_; }

  // Reads the output files after the tool has run. Runs with the same code give the same `object`.
  Result<Entry> collect(const Captured& messages, uint64_t milliseconds) const;
  // Writes the output files, and returns the messages.
  Result<Captured> restore(const Entry& entry) const;

 private:
  // Maps text of this run to placeholders.
  StringMap placeholders() const;

  Task task_;
  std::string toolchain_;
  std::string key_;
  std::string paths_digest_;
  std::vector<MarkedFile> files_;
};

// Returns the bytes of the PTX's initialised arrays, without the zeros. So a wide string reads as a narrow
// one.
std::string data_in_ptx(std::string_view ptx);

}  // namespace wheelmill::compile
