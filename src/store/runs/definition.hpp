// The files that say what a run does: workflows, wheelmill.toml and the event's payload. Each is read once,
// and kept, so that a rerun does the same whatever has become of them.
#pragma once

#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

// Safe to use from several threads.
class Definition {
 public:
  // From then on, only these files exist.
  void restore(StringMap files);

  bool has(const std::string& path) const;
  Result<std::string> read(const std::string& path);
  // Those read so far, by path.
  StringMap files() const;

 private:
  mutable std::mutex mutex_;
  StringMap files_;
  bool restored_ = false;
};

}  // namespace wheelmill::store
