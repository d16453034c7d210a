#include "wheel/audit.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "wheel/name.hpp"

namespace wheelmill::wheel {

Result<std::vector<Finding>> audit(const std::string& path, const AuditOptions& options) {
  std::vector<Finding> findings;
  if (const auto name = parse_name(options.name.empty() ? file_name(path) : options.name); !name) {
    findings.push_back({path, "invalid-wheel", Severity::error, name.error().message, name.error().help});
  }
  return findings;
}

bool has_errors(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [](const auto& found) { return found.severity == Severity::error; });
}

std::string_view to_text(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string render(const Finding& finding) {
  return wheelmill::render(
      {fmt::format("{} [{}]", finding.message, finding.rule), finding.help, finding.file}, {},
      to_text(finding.severity));
}

}  // namespace wheelmill::wheel
