// Checks that the dynamic loader finds every library that the wheel needs.
//
// A good wheel can have a library that the loader does not find by itself: its Python code may load the
// library first, a required package may install it, or the module may be an optional back end. So a finding
// is an error only if nothing of that kind is in sight.
#include <algorithm>
#include <array>
#include <set>

#include "base/files.hpp"
#include "wheel/audit/providers.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

constexpr uint64_t max_python_file = 4'000'000;
// Python code with one of these words may load libraries by itself.
constexpr std::array loading_words{"CDLL", "LoadLibrary", "RTLD_GLOBAL", "LD_LIBRARY_PATH"};

enum class LibraryFault { absent, renamed, unreachable, unusable };

struct MissingLibrary {
  const Load* load = nullptr;
  const Unresolved* need = nullptr;
  LibraryFault fault = LibraryFault::absent;
  std::string file;  // The file in the wheel that was probably meant.
};

MissingLibrary diagnose(const Load& load, const Unresolved& need, const Contents& contents) {
  if (!need.unusable_file.empty()) return {&load, &need, LibraryFault::unusable, need.unusable_file};
  MissingLibrary missing{&load, &need};
  const auto wanted = file_name(need.name);
  for (const auto& binary : contents.binaries) {
    if (binary.machine != need.needed_by->machine || &binary == need.needed_by) continue;
    const auto name = file_name(binary.path);
    if (name == wanted) return {&load, &need, LibraryFault::unreachable, binary.path};
    const bool is_other_copy =
        library_stem(name) == library_stem(wanted) && (has_bundled_name(name) || has_bundled_name(wanted));
    if (binary.soname == wanted || is_other_copy)
      missing = {&load, &need, LibraryFault::renamed, binary.path};
  }
  return missing;
}

std::vector<MissingLibrary> find_missing_libraries(const AuditInput& input, const Providers& providers) {
  std::vector<MissingLibrary> all;
  for (const auto& load : input.loads) {
    for (const auto& need : load.unresolved) {
      // The rule build-path reports a library that is named by a path of the build machine.
      if (need.name.contains('/') && !need.name.starts_with('$')) continue;
      if (!need.unusable_file.empty() || providers.of(need.name) == Provider::none)
        all.push_back(diagnose(load, need, input.contents));
    }
  }
  return all;
}

// Returns the word by which Python code would name a library. The code may compute a number at the end.
std::string word_for(const std::string& library) {
  const auto stem = library_stem(library);
  return stem.substr(0, stem.find_last_not_of("0123456789_") + 1);
}

// Returns those of the words that occur in the wheel's Python code.
std::set<std::string> words_in_python_code(const Package& package, const std::set<std::string>& words) {
  std::set<std::string> found;
  for (const auto& member : package.zip.members) {
    if (!member.name.ends_with(".py") && !member.name.ends_with(".pth")) continue;
    const auto text = zip::read_member(package.zip, member, max_python_file).value_or("");
    for (const auto& word : words) {
      if (text.contains(word)) found.insert(word);
    }
  }
  return found;
}

// Tells a library that is certain to break an import from one that only may.
class MissingLibraryJudge {
 public:
  MissingLibraryJudge(const AuditInput& input, const Providers& providers,
                      const std::vector<MissingLibrary>& all)
      : has_requirements_(providers.has_other_requirements()) {
    is_portable_ = std::ranges::any_of(input.name.platforms, [](const auto& platform) {
      const auto tag = parse_linux_tag(platform);
      return tag && (tag->glibc || tag->musl);
    });
    std::set<std::string> words(loading_words.begin(), loading_words.end());
    for (const auto& missing : all) words.insert(word_for(missing.need->name));
    mentioned_ = words_in_python_code(input.package, words);
    for (const auto& load : input.loads) {
      for (const auto& need : load.unresolved)
        links_requirement_ = links_requirement_ || providers.of(need.name) == Provider::requirement;
    }

    std::set<const Load*> failing;
    for (const auto& missing : all) {
      if (excuse(missing).empty()) failing.insert(missing.load);
    }
    for (const auto& load : input.loads) {
      if (load.kind != Load::Kind::imported || failing.contains(&load)) continue;
      some_module_loads_ = true;
      for (const auto* binary : load.binaries) loaded_by_modules_.insert(binary->soname);
    }
  }

  // Returns why the import may work all the same, or "" if it cannot.
  std::string_view excuse(const MissingLibrary& missing) const {
    const auto& need = *missing.need;
    const auto is_mentioned = [&](const std::string& word) { return mentioned_.contains(word); };
    if (missing.load->kind != Load::Kind::imported) return "no extension module needs it";
    if (is_mentioned(word_for(need.name)) || std::ranges::any_of(loading_words, is_mentioned))
      return "the wheel's Python code may load it first";
    if (loaded_by_modules_.contains(need.name)) return "another module may load it first";
    if (missing.fault != LibraryFault::absent || has_bundled_name(need.name)) return {};
    const auto is_of_other_package = [](const std::string& directory) {
      return !directory.contains("/torch/") && !directory.contains("/nvidia/");
    };
    if (links_requirement_ ||
        (has_requirements_ && std::ranges::any_of(need.foreign_directories, is_of_other_package)))
      return "a required package may install it";
    if (!is_portable_) return "the user's system may have it";
    return some_module_loads_ ? "the module may be optional" : "";
  }

 private:
  bool has_requirements_;
  // The wheel links a library of a required package. That package may bring further libraries.
  bool links_requirement_ = false;
  bool is_portable_ = false;  // The tag promises that the wheel needs only the tag's own libraries.
  std::set<std::string> mentioned_;
  std::set<std::string> loaded_by_modules_;
  bool some_module_loads_ = false;
};

// The missing libraries that one finding reports.
struct MissingGroup {
  std::set<std::string> binaries;
  std::set<std::string> libraries;
  std::set<std::string> files;
};

Failure describe_missing(LibraryFault fault, const MissingGroup& group, std::string_view excuse) {
  const auto listed = [](const std::set<std::string>& items) {
    return some_of({items.begin(), items.end()});
  };
  const auto needs = fmt::format("{} {} {}", listed(group.binaries),
                                 group.binaries.size() == 1 ? "needs" : "need", listed(group.libraries));
  const auto note = excuse.empty() ? "" : fmt::format("; this is only a warning because {}", excuse);
  const auto files = listed(group.files);
  if (fault == LibraryFault::renamed) {
    return fail("{}, but the wheel has {} instead", needs, files)
        .help("repair the original wheel again, or use `patchelf --replace-needed`{}", note);
  }
  if (fault == LibraryFault::unreachable) {
    return fail("{}, but no RPATH leads to {}", needs, files)
        .help("add the library's directory to the RPATH, relative to $ORIGIN{}", note);
  }
  if (fault == LibraryFault::unusable) {
    return fail("{}, but {} is not a library", needs, files)
        .help("a wheel cannot hold a symbolic link or a linker script, so pack the library itself{}", note);
  }
  return fail("{}, which neither the wheel, its platform tag, torch nor CUDA provides", needs)
      .help("bundle the library with `auditwheel repair`, or link it statically{}", note);
}

}  // namespace

void check_missing_libraries(const AuditInput& input, RuleResults& results) {
  const Providers providers(input.name, input.package, input.contents, input.torch);
  const auto all = find_missing_libraries(input, providers);
  if (all.empty()) return;
  const MissingLibraryJudge judge(input, providers, all);
  std::map<std::pair<std::string_view, LibraryFault>, MissingGroup> groups;
  for (const auto& missing : all) {
    auto& group = groups[{judge.excuse(missing), missing.fault}];
    group.binaries.insert(missing.need->needed_by->path);
    group.libraries.insert(missing.need->name);
    group.files.insert(missing.file);
  }
  for (const auto& [key, group] : groups) {
    const auto& [excuse, fault] = key;
    results.add(excuse.empty() ? Severity::error : Severity::warning, describe_missing(fault, group, excuse));
  }
}

}  // namespace wheelmill::wheel
