#include "scaffold/built.hpp"

#include <algorithm>

#include "wheel/packaging/name.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::scaffold {
namespace {

std::optional<wheel::Version> public_version(std::string_view text) {
  const auto version = wheel::parse_version(text.substr(0, text.find('+')));
  return version ? std::optional(*version) : std::nullopt;
}

bool tag_covers(std::string_view tag, wheel::MinorVersion python) {
  const auto parts = split(tag, '-');
  const auto platform = parts.size() == 3 ? wheel::parse_linux_tag(parts[2]) : std::nullopt;
  if (!platform || platform->machine != "x86_64" || platform->musl) return false;
  auto minor = parts[0];
  if (!wheel::take_prefix(minor, "cp3") && !wheel::take_prefix(minor, "py3")) return false;
  const int number = wheel::small_number(minor);
  if (parts[1] == "abi3" || (parts[1] == "none" && parts[0].starts_with("py")))
    return number <= python.second;
  return number == python.second && !parts[1].ends_with('t');
}

bool label_covers(const wheel::Label& label, const Cell& cell) {
  if (!label.torch || !admits_torch(label, {cell.torch.first, cell.torch.second})) return false;
  // From 2.7 on, no official PyTorch build uses the old C++ ABI.
  if (label.cxx11_abi == false && cell.torch >= wheel::MinorVersion{2, 7}) return false;
  const auto& [runtime, version] = label.compute;
  if (!cell.cuda) return runtime == wheel::Runtime::cpu;
  return runtime == wheel::Runtime::cuda && version &&
         same_series(*version, {cell.cuda->first, cell.cuda->second});
}

}  // namespace

Result<Target> complete_target(const Target& given, const Strings& files) {
  std::map<std::string, wheel::Version> newest;
  for (const auto& file : files) {
    const auto name = wheel::parse_name(file);
    const auto version = name ? public_version(name->version) : std::nullopt;
    if (!version) continue;
    auto& known = newest.try_emplace(wheel::normal_project(name->project), *version).first->second;
    known = std::max(known, *version);
  }
  Target target{wheel::normal_project(given.project)};
  if (target.project.empty() && newest.size() > 1) {
    Strings projects;
    for (const auto& [name, version] : newest) projects.push_back(wheel::harmless(name));
    return fail("there are wheels of several projects")
        .help("--project takes one of {}", wheel::some_of(projects, 20));
  }
  if (target.project.empty() && !newest.empty()) target.project = newest.begin()->first;
  if (!given.version.empty()) {
    target.version = to_text(TRY(wheel::parse_version(given.version.substr(0, given.version.find('+')))));
  } else if (newest.contains(target.project)) {
    target.version = to_text(newest.at(target.project));
  }
  return target;
}

Cells missing_cells(Cells cells, const Target& target, const Strings& files) {
  const auto version = public_version(target.version);
  for (const auto& file : files) {
    const auto name = wheel::parse_name(file);
    if (!name || wheel::normal_project(name->project) != target.project ||
        public_version(name->version) != version)
      continue;
    const auto label = wheel::parse_label(name->version);
    const auto tags = expand_tags(*name);
    std::erase_if(cells, [&](const Cell& cell) {
      return label_covers(label, cell) &&
             std::ranges::any_of(tags, [&](const auto& tag) { return tag_covers(tag, cell.python); });
    });
  }
  return cells;
}

}  // namespace wheelmill::scaffold
