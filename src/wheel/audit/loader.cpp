#include "wheel/audit/loader.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Returns where a member is installed, in a virtual environment at "/".
std::string installed_path(std::string_view member) {
  std::string_view directory = "/lib/python3/site-packages";
  const auto top = member.substr(0, member.find('/'));
  if (top.ends_with(".data")) {
    member.remove_prefix(top.size());
    if (take_prefix(member, "/scripts")) {
      directory = "/bin";
    } else if (take_prefix(member, "/data")) {
      directory = "";
    } else if (!take_prefix(member, "/platlib")) {
      take_prefix(member, "/purelib");
    }
  }
  return normal_path(fmt::format("{}/{}", directory, member));
}

// Returns "" for a path that is not relative to the binary, because that cannot lead into the wheel.
std::string expand_origin(std::string_view path, const Binary& binary) {
  if (!take_prefix(path, "$ORIGIN") && !take_prefix(path, "${ORIGIN}")) return {};
  return normal_path(parent_path(installed_path(binary.path)).append(path));
}

bool has_library_name(const Binary& binary) {
  const auto name = file_name(binary.path);
  const size_t version = name.rfind(".so.");
  return name.ends_with(".so") ||
         (version != std::string::npos && name.find_first_not_of("0123456789.", version + 4) == name.npos);
}

Load::Kind kind_of(const Binary& binary) {
  if (!has_library_name(binary)) return Load::Kind::program;
  // The symbols of a damaged module cannot be read, so its name counts too.
  const bool named_as_module = binary.path.contains(".cpython-3") || binary.path.ends_with(".abi3.so");
  return binary.is_module || named_as_module || links_torch(binary) ? Load::Kind::imported
                                                                    : Load::Kind::library;
}

class Loader {
 public:
  Loader(const Package& package, const Contents& contents, bool musl) : musl_(musl) {
    for (const auto& member : package.zip.members) {
      if (member.is_directory()) continue;
      const auto path = installed_path(member.name);
      files_[path].member = member.name;
      directories_.insert(parent_path(path));
    }
    for (const auto& binary : contents.binaries) {
      if (binary.format == "elf") files_[installed_path(binary.path)].binary = &binary;
    }
  }

  // Loads breadth first, as the dynamic loader does. The order matters, because a library that is already
  // loaded is found by its name, without a search.
  Load load(const Binary& root) const {
    Load result{kind_of(root), {&root}};
    std::vector<Strings> inherited{{}};  // For each binary, the RPATHs of the binaries that brought it in.
    std::set<std::string> known_names{root.soname};
    for (size_t i = 0; i < result.binaries.size(); ++i) {
      const auto& binary = *result.binaries[i];
      const auto own = own_directories(binary);
      auto both = own;
      std::ranges::copy_if(inherited[i], std::back_inserter(both),
                           [&](const auto& directory) { return std::ranges::count(own, directory) == 0; });
      // In glibc a RUNPATH is the only path that its binary searches, and serves no other binary.
      const bool is_private = binary.has_runpath && !musl_;
      const auto passed_on = is_private ? inherited[i] : both;
      for (const auto& name : binary.needed) {
        if (!known_names.insert(name).second) continue;
        const auto* library = search(binary, name, is_private ? own : both, result.unresolved);
        if (library == nullptr || std::ranges::count(result.binaries, library) > 0) continue;
        known_names.insert(library->soname);
        result.binaries.push_back(library);
        inherited.push_back(passed_on);
      }
    }
    return result;
  }

 private:
  struct InstalledFile {
    std::string_view member;
    const Binary* binary = nullptr;
  };

  static Strings own_directories(const Binary& binary) {
    Strings directories;
    for (const auto& path : binary.search_paths) {
      if (auto directory = expand_origin(path, binary); !directory.empty())
        directories.push_back(std::move(directory));
    }
    return directories;
  }

  // Returns null after it has added the library to `unresolved`.
  const Binary* search(const Binary& binary, const std::string& name, const Strings& directories,
                       std::vector<Unresolved>& unresolved) const {
    Unresolved missing{&binary, name};
    Strings candidates;
    if (name.contains('/')) {
      candidates.push_back(expand_origin(name, binary));
    } else {
      for (const auto& directory : directories) {
        candidates.push_back(join_path(directory, name));
        if (!directories_.contains(directory) && !files_.contains(directory))
          missing.foreign_directories.push_back(directory);
      }
    }
    for (const auto& candidate : candidates) {
      const auto file = files_.find(candidate);
      if (file == files_.end()) continue;
      const auto* library = file->second.binary;
      if (library == nullptr) {
        missing.unusable_file = file->second.member;
        break;
      }
      // The loader skips a library for another processor.
      if (library->machine == binary.machine) return library;
    }
    unresolved.push_back(std::move(missing));
    return nullptr;
  }

  bool musl_;
  std::map<std::string, InstalledFile> files_;
  std::set<std::string> directories_;
};

}  // namespace

std::vector<Load> simulate_loads(const Name& name, const Package& package, const Contents& contents) {
  std::set<std::string> machines;
  for (const auto& platform : name.platforms) {
    if (const auto tag = parse_linux_tag(platform)) machines.insert(tag->elf_machine());
  }
  std::set<std::string> needed;
  for (const auto& binary : contents.binaries) {
    for (const auto& library : binary.needed) {
      if (file_name(library) != file_name(binary.path)) needed.insert(file_name(library));
    }
  }
  std::vector<const Binary*> roots;
  for (const auto& binary : contents.binaries) {
    if (binary.format != "elf" || !machines.contains(binary.machine)) continue;
    const bool is_module = binary.is_module && binary.path.ends_with(".so");
    if (is_module || !needed.contains(file_name(binary.path))) roots.push_back(&binary);
  }
  if (roots.empty()) return {};

  const Loader loader(package, contents, is_only_for_musl(name.platforms));
  std::vector<Load> loads;
  loads.reserve(roots.size());
  for (const auto* root : roots) loads.push_back(loader.load(*root));
  return loads;
}

}  // namespace wheelmill::wheel
