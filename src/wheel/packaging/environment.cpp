#include "wheel/packaging/environment.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// The script first removes the current directory from sys.path, because a checkout there may have a directory
// named torch.
constexpr std::string_view environment_probe = R"(
import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.util, os, sysconfig
try:
    libc = os.confstr("CS_GNU_LIBC_VERSION") or ""
except (AttributeError, OSError, ValueError):
    libc = ""
torch = importlib.util.find_spec("torch")
print()
print("wheelmill.implementation", sys.implementation.name)
print("wheelmill.version", "%d.%d.%d" % sys.version_info[:3])
print("wheelmill.abi", "cp%d%d" % sys.version_info[:2] + getattr(sys, "abiflags", ""))
print("wheelmill.platform", sysconfig.get_platform())
print("wheelmill.glibc", libc.split(" ")[-1])
print("wheelmill.torch", os.path.dirname(torch.origin) if torch and torch.origin else "")
)";

std::optional<int> fit_of_python(std::string_view python, std::string_view abi,
                                 const Environment& environment) {
  const auto& release = environment.python.release;
  const bool cpython = take_prefix(python, "cp");
  if ((!cpython && !take_prefix(python, "py")) || !take_prefix(python, std::to_string(release[0])))
    return std::nullopt;
  const auto minor = python.empty() ? std::optional<int64_t>(0) : parse_integer(python);
  if (!minor || *minor > release[1]) return std::nullopt;
  const bool exact = cpython && *minor == release[1];
  const int age = static_cast<int>(*minor);
  if (abi == environment.abi && exact) return 400;
  if (abi == (environment.abi.contains('t') ? "abi3t" : "abi3") && cpython) return 200 + age;
  if (abi == "none" && (exact || !cpython)) return (exact ? 100 : 0) + age;
  return std::nullopt;
}

Result<int> fit_of_platform(const std::string& platform, const Environment& environment) {
  if (platform == "any") return 0;
  const auto tag = parse_linux_tag(platform);
  if (!tag || tag->machine != environment.machine || (tag->musl && environment.glibc) ||
      (tag->glibc && !environment.glibc)) {
    return fail("for another platform");
  }
  if (tag->glibc > environment.glibc) return fail("for glibc {} or later", to_text(*tag->glibc));
  return tag->glibc ? 2 + std::min(tag->glibc->second.value_or(0), 900) : 1;
}

}  // namespace

Result<Environment> read_environment(const std::string& python) {
  const auto program = is_directory(python) ? join_path(python, "bin/python") : python;
  const auto answer = TRY(capture({.arguments = {program, "-c", std::string(environment_probe)}}));
  StringMap facts;
  for (auto line : split_lines(answer.output)) {
    const size_t space = take_prefix(line, "wheelmill.") ? line.find(' ') : std::string_view::npos;
    if (space != std::string_view::npos) facts.emplace(line.substr(0, space), line.substr(space + 1));
  }
  const auto version = parse_version(facts["version"]);
  if (answer.status != 0 || !version || version->release.size() != 3) {
    const auto lines = split_lines(answer.error);
    // The last line of a traceback gives the cause.
    return fail("{} is not a working Python 3 interpreter{}", program,
                lines.empty()
                    ? ""
                    : ": " + harmless(answer.error.contains("Traceback") ? lines.back() : lines.front()));
  }
  std::string_view platform = facts["platform"];
  if (facts["implementation"] != "cpython" || !take_prefix(platform, "linux-")) {
    return fail("{} is {} on {}, and only CPython on Linux is supported", program, facts["implementation"],
                facts["platform"]);
  }
  Environment environment{*version, facts["abi"], std::string(platform), parse_series(facts["glibc"])};
  if (!facts["torch"].empty()) environment.torch = TRY(read_torch(facts["torch"]));
  return environment;
}

std::string to_text(const Environment& environment) {
  const auto text = fmt::format("Python {}{} on {} with {}", to_text(environment.python),
                                environment.abi.contains('t') ? " (free-threaded)" : "", environment.machine,
                                environment.glibc ? "glibc " + to_text(*environment.glibc) : "musl");
  if (!environment.torch) return text + ", without torch";
  const auto build =
      to_text(Label{.compute = environment.torch->compute, .cxx11_abi = environment.torch->cxx11_abi});
  return fmt::format("{}, torch {}{}", text, environment.torch->version,
                     build.empty() ? "" : " (" + build + ")");
}

Result<int> fit_of_tags(const Name& name, const Environment& environment) {
  Result<int> platform_fit = fail("for another platform");
  for (const auto& platform : name.platforms) {
    auto fit = fit_of_platform(to_lower(platform), environment);
    if (fit.value_or(-1) > platform_fit.value_or(-1) || !platform_fit) platform_fit = std::move(fit);
  }
  const int platform = TRY(platform_fit);
  std::optional<int> best;
  for (const auto& python : name.pythons) {
    for (const auto& abi : name.abis)
      best = std::max(best, fit_of_python(to_lower(python), to_lower(abi), environment));
  }
  if (!best) return fail("for {}-{}", join(name.pythons, "."), join(name.abis, "."));
  return (*best * 1000) + platform;
}

}  // namespace wheelmill::wheel
