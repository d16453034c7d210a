// Judges a wheel: is it what its name says, and will it load where it installs?
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

enum class Severity { warning, error };

struct Finding {
  std::string file;  // The wheel.
  std::string rule;  // Such as "name-mismatch".
  Severity severity = Severity::error;
  std::string message;  // One line.
  std::string help;
};

struct Torch;

struct AuditOptions {
  std::string name;              // The wheel's file name, where the path ends in another.
  Strings architectures;         // The GPUs that it must run on: "8.0", "sm_90a", "gfx942", or lists of them.
  std::string glibc;             // The oldest that it must run on, such as "2.28".
  const Torch* torch = nullptr;  // To load it against; see torch.hpp.
  bool only_loading = false;     // Leaves out the rules on names, requirements and RECORD.
  std::stop_token stop;
};

// Errors come first. A file that is no sound wheel gives a finding; only one that cannot be opened, bad
// options and a stop give an Error. Safe from several threads.
Result<std::vector<Finding>> audit(const std::string& path, const AuditOptions& options = {});

bool has_errors(const std::vector<Finding>& findings);
// "error" or "warning".
std::string_view to_text(Severity severity);
// As the user reads it, ending in a newline.
std::string render(const Finding& finding);

}  // namespace wheelmill::wheel
