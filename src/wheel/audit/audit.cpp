#include "wheel/audit/audit.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "base/files.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

void check_names(const AuditInput& input, RuleResults& results) {
  compare_names(input.name, input.package, results);
}

void check_readability(const AuditInput& input, RuleResults& results) {
  for (const auto& binary : input.contents.binaries) {
    if (!binary.problem.empty()) results.warning(fail("{} was not checked: {}", binary.path, binary.problem));
  }
}

struct AuditRule {
  std::string_view name;
  void (*run)(const AuditInput&, RuleResults&);
  bool about_loading = true;
};

constexpr std::array audit_rules{
    AuditRule{"name-mismatch", check_names, false},
    AuditRule{"record-mismatch", check_record, false},
    AuditRule{"python-tag", check_python_tag},
    AuditRule{"platform-tag", check_platform_tag},
    AuditRule{"cxx11-abi", check_cxx11_abi},
    AuditRule{"glibc", check_glibc},
    AuditRule{"cuda-version", check_cuda_version},
    AuditRule{"missing-arch", check_architectures},
    AuditRule{"undefined-symbol", check_symbols},
    AuditRule{"build-path", check_build_paths},
    AuditRule{"macos-version", check_macos_version},
    AuditRule{"unreadable-binary", check_readability},
    AuditRule{"torch-pin", check_torch_pin, false},
    AuditRule{"missing-library", check_missing_libraries},
    AuditRule{"unloadable-elf", check_elf_files},
    AuditRule{"stable-abi", check_stable_abi},
    AuditRule{"invalid-wheel", check_installable, false},
};

// Scans the wheel, and hashes each member with the algorithm that its row in RECORD uses.
Result<Contents> scan_for_record(const Package& package, const Result<std::vector<RecordRow>>& record,
                                 const std::stop_token& stop) {
  std::unordered_map<std::string_view, Algorithm> others;
  if (record) {
    for (const auto& row : *record) {
      if (algorithm_of(row.hash) != Algorithm::sha256) others[row.path] = algorithm_of(row.hash);
    }
  }
  const auto algorithm = [&](const zip::Member& member) {
    const auto found = others.find(member.name);
    return found == others.end() ? Algorithm::sha256 : found->second;
  };
  return scan(package, {.algorithm = algorithm, .stop = stop});
}

// Returns an error if the file is not a valid wheel.
Result<std::vector<Finding>> apply_rules(Fd file, const std::string& file_name,
                                         const GpuTargets& architectures, const AuditOptions& options) {
  const auto name = TRY(parse_name(file_name));
  const auto package = TRY(read_package(std::move(file)));
  const auto record = read_record(package);
  const auto contents = TRY(scan_for_record(package, record, options.stop));
  const AuditInput input{name,
                         package,
                         contents,
                         record,
                         simulate_loads(name, package, contents),
                         parse_label(name.version),
                         architectures,
                         parse_series(options.glibc),
                         options.torch};
  std::vector<Finding> findings;
  for (const auto& rule : audit_rules) {
    if (options.only_loading && !rule.about_loading) continue;
    RuleResults results;
    rule.run(input, results);
    for (auto& finding : results.findings) findings.emplace_back(std::move(finding)).rule = rule.name;
  }
  return findings;
}

}  // namespace

void RuleResults::add(Severity severity, Failure failure) {
  const auto error = std::move(failure).error();
  findings.push_back(
      {.severity = severity, .message = harmless(error.message), .help = harmless(error.help)});
}

std::vector<const Binary*> loaded_binaries(const Contents& contents) {
  std::vector<const Binary*> imported;
  for (const auto& binary : contents.binaries) {
    if (binary.is_module || links_torch(binary)) imported.push_back(&binary);
  }
  return with_dependencies(std::move(imported), contents);
}

std::vector<const Binary*> with_dependencies(std::vector<const Binary*> binaries, const Contents& contents) {
  const std::set<const Binary*> given(binaries.begin(), binaries.end());
  std::multimap<std::string_view, const Binary*> libraries;
  const auto last_part = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  for (const auto& binary : contents.binaries) {
    if (!given.contains(&binary)) libraries.emplace(last_part(binary.path), &binary);
  }
  for (size_t i = 0; i < binaries.size(); ++i) {
    for (const auto& name : binaries[i]->needed) {
      while (auto node = libraries.extract(last_part(name))) binaries.push_back(node.mapped());
    }
  }
  return binaries;
}

Result<std::vector<Finding>> audit(const std::string& path, const AuditOptions& options) {
  const auto architectures = TRY(parse_gpu_targets(options.architectures));
  if (const auto glibc = parse_series(options.glibc);
      !options.glibc.empty() && !(glibc && glibc->second && to_text(*glibc) == options.glibc)) {
    return fail("\"{}\" is not a version of glibc", options.glibc).help("expected two numbers, such as 2.28");
  }
  auto file = TRY(open_wheel_file(path));
  auto findings = apply_rules(std::move(file), options.name.empty() ? file_name(path) : options.name,
                              architectures, options);
  if (options.stop.stop_requested()) return fail("the audit of {} was stopped", path);
  if (!findings) {
    const auto& error = findings.error();
    return std::vector{Finding{path, "invalid-wheel", Severity::error, harmless(error.message), error.help}};
  }
  for (auto& finding : *findings) finding.file = path;
  std::ranges::stable_partition(*findings,
                                [](const auto& found) { return found.severity == Severity::error; });
  return findings;
}

bool has_errors(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [](const auto& found) { return found.severity == Severity::error; });
}

std::string_view to_text(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string render(const Finding& finding) {
  const Error error{fmt::format("{} [{}]", finding.message, finding.rule), finding.help, finding.file};
  return wheelmill::render(error, {}, to_text(finding.severity));
}

}  // namespace wheelmill::wheel
