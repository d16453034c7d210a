#include "run/job/wheel_audits.hpp"

#include "base/files.hpp"
#include "wheel/audit/audit.hpp"

namespace wheelmill::run {

std::optional<store::WheelAudited> WheelAudits::audit(const std::string& path, const std::string& name,
                                                      const std::stop_token& stop) {
  const auto info = name.ends_with(".whl") ? file_info(path) : std::nullopt;
  if (!info) return std::nullopt;
  {
    const std::lock_guard lock(mutex_);
    if (!seen_.insert(fmt::format("{} {} {} {}", path, name, info->size, info->modified_ns)).second)
      return std::nullopt;
  }
  const auto findings = wheel::audit(path, {.name = name, .stop = stop});
  if (!findings) return std::nullopt;  // The run was stopped, or another job has replaced the file.
  store::WheelAudited audited{.name = name};
  for (const auto& finding : *findings) {
    audited.findings.push_back(
        {finding.rule, std::string(wheel::to_text(finding.severity)), finding.message});
  }
  return audited;
}

}  // namespace wheelmill::run
