// Audits the wheels that one job uploads.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "store/runs/events.hpp"

namespace wheelmill::run {

// Safe to use from several threads.
class WheelAudits {
 public:
  // Nothing for a file that is no wheel, or has been audited under this name and has not changed since.
  std::optional<store::WheelAudited> audit(const std::string& path, const std::string& name,
                                           const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace wheelmill::run
