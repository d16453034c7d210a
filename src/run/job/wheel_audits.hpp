// Audits the wheels that one job uploads. A job may upload the same file several times, so this class
// remembers what it has audited.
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
  // Returns nothing if the file is not a wheel, or if it was already audited under this name and has not
  // changed.
  std::optional<store::WheelAudited> audit(const std::string& path, const std::string& name,
                                           const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace wheelmill::run
