// Shows how far a build under `exec` is: on a terminal in a line at the bottom, and anywhere in a notice
// about a long wait.
#pragma once

#include <optional>

#include "app/builds/build_cache.hpp"
#include "compile/admission/wait_notice.hpp"
#include "report/terminal/status_line.hpp"

namespace wheelmill::cli {

class BuildProgress {
 public:
  // `cache` must outlive this object.
  BuildProgress(const app::BuildCache& cache, bool shows_line);

  // Call this about twice a second.
  void update();
  void hide();

 private:
  std::string describe(const compile::Activity& activity) const;

  const app::BuildCache& cache_;
  compile::WaitNotice wait_notice_;
  std::optional<report::StatusLine> line_;
  uint64_t log_offset_ = 0;
  uint64_t finished_files_ = 0;
};

}  // namespace wheelmill::cli
