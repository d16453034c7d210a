// Audits a wheel: checks that the contents match the file name, and that the wheel will load on every system
// where it can be installed. The audit only reads the wheel and runs none of its code, so it needs no GPU and
// also works on wheels for other platforms.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

enum class Severity { warning, error };

struct Finding {
  std::string file;  // The path of the wheel.
  std::string rule;  // Such as "name-mismatch".
  Severity severity = Severity::error;
  std::string message;  // One line.
  std::string help;
};

struct Torch;

struct AuditOptions {
  std::string name;  // The wheel's file name, if it differs from the last part of the path.
  // The GPUs that the wheel must run on: "8.0", "sm_90a", "gfx942", or lists of them.
  Strings architectures;
  std::string glibc;             // The oldest glibc that the wheel must run on, such as "2.28".
  const Torch* torch = nullptr;  // The torch build that the wheel must load with. See torch.hpp.
  bool only_loading = false;     // Skip the rules about names, requirements and RECORD.
  std::stop_token stop;
};

// Returns the findings, with errors first. An invalid wheel is reported as a finding. The call itself fails
// only if the file cannot be opened, an option is invalid, or a stop is requested. Thread-safe.
Result<std::vector<Finding>> audit(const std::string& path, const AuditOptions& options = {});

bool has_errors(const std::vector<Finding>& findings);
// Returns "error" or "warning".
std::string_view to_text(Severity severity);
// Formats a finding for the user. The text ends with a newline.
std::string render(const Finding& finding);

}  // namespace wheelmill::wheel
