// The files that define a run: workflows, wheelmill.toml and the event's payload.
//
// Each file is read once and saved, so that a rerun behaves the same even if the files have changed or are
// gone.
#pragma once

#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

// Safe to use from several threads.
class Definition {
 public:
  // Loads the files of an earlier run. After this call, no other files are visible.
  void restore(StringMap files);

  bool has(const std::string& path) const;
  Result<std::string> read(const std::string& path);
  // The contents of the files read so far, by path.
  StringMap files() const;

 private:
  mutable std::mutex mutex_;
  StringMap files_;
  bool restored_ = false;
};

}  // namespace wheelmill::store
