// The rules of the audit. Each rule has its own file, and receives the wheel already scanned, so that the
// wheel is read only once. To add a rule, declare it here and add it to the list in audit.cpp.
#pragma once

#include <optional>
#include <vector>

#include "wheel/audit/audit.hpp"
#include "wheel/audit/loader.hpp"
#include "wheel/audit/torch.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::wheel {

// The input of a rule: the scanned wheel, and the user's requirements for it.
struct AuditInput {
  const Name& name;
  const Package& package;
  const Contents& contents;
  const Result<std::vector<RecordRow>>& record;
  std::vector<Load> loads;
  Label label;
  GpuTargets architectures;
  std::optional<Series> glibc;
  const Torch* torch = nullptr;
};

// Collects the findings of one rule.
struct RuleResults {
  std::vector<Finding> findings;

  void add(Severity severity, Failure failure);
  void error(Failure failure) { add(Severity::error, std::move(failure)); }
  void warning(Failure failure) { add(Severity::warning, std::move(failure)); }
};

// Reports where the file name differs from the metadata. This does not need a scan of the contents.
void compare_names(const Name& name, const Package& package, RuleResults& results);

void check_installable(const AuditInput& input, RuleResults& results);
void check_missing_libraries(const AuditInput& input, RuleResults& results);
void check_elf_files(const AuditInput& input, RuleResults& results);
void check_stable_abi(const AuditInput& input, RuleResults& results);
void check_record(const AuditInput& input, RuleResults& results);
void check_python_tag(const AuditInput& input, RuleResults& results);
void check_platform_tag(const AuditInput& input, RuleResults& results);
void check_cxx11_abi(const AuditInput& input, RuleResults& results);
void check_glibc(const AuditInput& input, RuleResults& results);
void check_macos_version(const AuditInput& input, RuleResults& results);
void check_cuda_version(const AuditInput& input, RuleResults& results);
void check_architectures(const AuditInput& input, RuleResults& results);
void check_symbols(const AuditInput& input, RuleResults& results);
void check_torch_pin(const AuditInput& input, RuleResults& results);
void check_build_paths(const AuditInput& input, RuleResults& results);

// Returns the binaries that Python or torch loads, and the wheel's libraries that they depend on. If the
// wheel has no such binary, its own code decides what to load, and the list is empty.
std::vector<const Binary*> loaded_binaries(const Contents& contents);
// Adds the wheel's libraries that the binaries depend on. This goes by file names, so it works on every
// platform.
std::vector<const Binary*> with_dependencies(std::vector<const Binary*> binaries, const Contents& contents);

}  // namespace wheelmill::wheel
