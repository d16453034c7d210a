// Checks that the file name matches METADATA, WHEEL and the name of the .dist-info directory. Renaming a
// wheel with `mv` changes only the file name.
#include <set>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

constexpr std::string_view retag_help =
    "`wheelmill wheel retag FILE` makes the contents match the name; to rename a wheel, give it --local or a "
    "tag "
    "option instead of using mv";

bool is_same_version(std::string_view a, std::string_view b) {
  const auto first = parse_version(a);
  const auto second = parse_version(b);
  return first && second && *first == *second;
}

// True if `stem`, of the form "PROJECT-VERSION", matches the file name. uv splits it at the first dash, and
// fails on the whole environment if the rest is not a version.
bool is_stem_of(const Name& name, std::string_view stem) {
  const size_t dash = stem.find('-');
  if (dash == std::string_view::npos) return false;
  return normal_project(stem.substr(0, dash)) == normal_project(name.project) &&
         is_same_version(stem.substr(dash + 1), name.version);
}

// uv installs the contents of a .data directory only if it is spelled exactly like the .dist-info directory.
void compare_data_directories(const Package& package, const std::string& stem, RuleResults& results) {
  std::set<std::string> others;
  for (const auto& member : package.zip.members) {
    const auto top = member.name.substr(0, member.name.find('/'));
    if (top != member.name && top.ends_with(".data") && top != stem + ".data") others.insert(top);
  }
  if (others.empty()) return;
  results.error(fail("the directory {} does not match {}, so uv does not install its files",
                     some_of({others.begin(), others.end()}), package.dist_info)
                    .help("{}", retag_help));
}

std::set<std::string> declared_tags(const Package& package) {
  std::set<std::string> tags;
  // Some tools write compressed tag sets such as "py2.py3" here, as in a file name.
  for (const auto& tag : header_values(package.wheel, "Tag")) {
    const auto name = parse_name(fmt::format("a-0-{}.whl", tag));
    for (auto& one : name&& tags.size() < 1000 ? expand_tags(*name) : Strings{tag})
      tags.insert(std::move(one));
  }
  return tags;
}

std::set<std::string> without_manylinux(const std::set<std::string>& tags) {
  std::set<std::string> plain;
  for (const auto& tag : tags) {
    const size_t start = tag.rfind('-') + 1;
    const auto platform = parse_linux_tag(std::string_view(tag).substr(start));
    plain.insert(platform && !platform->musl ? tag.substr(0, start) + "linux_" + platform->machine : tag);
  }
  return plain;
}

void compare_tags(const Name& name, const Package& package, RuleResults& results) {
  const auto expanded = expand_tags(name);
  const std::set<std::string> named(expanded.begin(), expanded.end());
  const auto declared = declared_tags(package);
  if (named != declared) {
    // Changing between linux and manylinux tags gives only a warning. Installers use the file name, and the
    // `glibc` rule checks what a manylinux tag promises.
    const bool harmless_rename = without_manylinux(named) == without_manylinux(declared);
    results.add(harmless_rename ? Severity::warning : Severity::error,
                fail("the file name has the tag {}, but WHEEL has {}", some_of(expanded),
                     declared.empty() ? "none" : some_of({declared.begin(), declared.end()}))
                    .help("{}", retag_help));
  }
  if (const auto build = header_value(package.wheel, "Build"); build != name.build) {
    const auto shown = [](const std::string& tag) {
      return tag.empty() ? "no build tag" : "the build tag " + tag;
    };
    results.warning(fail("the file name has {}, but WHEEL has {}", shown(name.build), shown(build))
                        .help("{}", retag_help));
  }
}

}  // namespace

void compare_names(const Name& name, const Package& package, RuleResults& results) {
  const auto project = header_value(package.metadata, "Name");
  const auto version = header_value(package.metadata, "Version");
  const auto stem = package.dist_info.substr(0, package.dist_info.rfind('.'));
  Strings others;
  if (normal_project(project) != normal_project(name.project) || !is_same_version(version, name.version)) {
    others.push_back(fmt::format("METADATA says {} {}", project.empty() ? "no name" : project,
                                 version.empty() ? "and no version" : version));
  }
  if (!is_stem_of(name, stem)) others.push_back("the directory is " + package.dist_info);
  if (!others.empty()) {
    results.error(fail("the file name says {} {}, but {}", name.project, name.version, join(others, " and "))
                      .help("{}", retag_help));
  }
  compare_data_directories(package, stem, results);
  compare_tags(name, package, results);
}

}  // namespace wheelmill::wheel
