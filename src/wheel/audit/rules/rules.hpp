// The audit's rules, one a file. A new one is also listed here and in audit.cpp.
#pragma once

#include <optional>
#include <vector>

#include "wheel/audit/audit.hpp"
#include "wheel/audit/torch.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::wheel {

// All that is known of the wheel, and all that is asked of it.
struct Subject {
  const Name& name;
  const Package& package;
  const Contents& contents;
  const Result<std::vector<RecordRow>>& record;
  Label label;
  GpuTargets architectures;
  std::optional<Series> glibc;
  const Torch* torch = nullptr;
};

// What one rule finds.
struct Verdict {
  std::vector<Finding> findings;

  void add(Severity severity, Failure failure);
  void error(Failure failure) { add(Severity::error, std::move(failure)); }
  void warning(Failure failure) { add(Severity::warning, std::move(failure)); }
};

// How the file name differs from the metadata. It needs no pass over the contents.
void compare_names(const Name& name, const Package& package, Verdict& verdict);

void judge_record(const Subject& subject, Verdict& verdict);
void judge_python_tag(const Subject& subject, Verdict& verdict);
void judge_platform_tag(const Subject& subject, Verdict& verdict);
void judge_cxx11_abi(const Subject& subject, Verdict& verdict);
void judge_glibc(const Subject& subject, Verdict& verdict);
void judge_macos_version(const Subject& subject, Verdict& verdict);
void judge_cuda_version(const Subject& subject, Verdict& verdict);
void judge_architectures(const Subject& subject, Verdict& verdict);
void judge_symbols(const Subject& subject, Verdict& verdict);
void judge_torch_pin(const Subject& subject, Verdict& verdict);
void judge_build_paths(const Subject& subject, Verdict& verdict);

// Those that Python or torch loads, with the libraries of the wheel that they need. In a wheel that has
// none, the code chooses among its libraries, and the list is empty.
std::vector<const Binary*> loaded_binaries(const Contents& contents);

}  // namespace wheelmill::wheel
