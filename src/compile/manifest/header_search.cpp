#include "compile/manifest/header_search.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/key/duplicate_headers.hpp"
#include "compile/manifest/header_names.hpp"
#include "compile/manifest/search_path.hpp"

namespace wheelmill::compile {
namespace {

enum class Found { nothing, file, directory };

Found what_is_at(const std::string& path) {
  const auto info = file_info(path);
  return !info ? Found::nothing : info->kind == FileKind::directory ? Found::directory : Found::file;
}

std::string directory_of(const std::string& path) {
  return path.contains('/') ? path.substr(0, path.rfind('/') + 1) : "./";
}

class SearchRecorder {
 public:
  explicit SearchRecorder(const Key& key) : key_(key) {
    for (const auto& snapshot : key.snapshots) {
      digests_.emplace(snapshot.path, snapshot.digest);
      sizes_.insert(snapshot.identity.size);
      by_digest_.emplace(snapshot.digest, &snapshot);
    }
  }

  Result<HeaderSearch> record(const Plan& plan) {
    auto search_path = TRY(find_search_path(plan));
    for (const auto& pass : plan.passes) TRY(add_names(pass.input, "./", search_path));
    for (const auto& name : forced_includes(plan)) add_first_include(name, "./");
    for (const auto& snapshot : key_.snapshots) TRY(add_file(snapshot, search_path));

    TRY(check_expandable_words(plan));

    // A computed include can have any name that leads to a file that was read.
    for (const auto& [path, digest] : digests_) {
      for (const auto& directory : search_path) {
        if (path.starts_with(directory)) names_.emplace(path.substr(directory.size()));
        if (directory == "./" && !path.starts_with('/')) names_.emplace(path);
      }
    }
    for (const auto& [directory, name] : beside_) TRY(look_for(directory, name));
    for (const auto& directory : search_path) {
      for (const auto& name : names_) TRY(look_for(directory, name));
    }
    for (const auto& snapshot : std::span(key_.snapshots).subspan(1)) {
      if (!found_digests_.contains(snapshot.digest))
        return fail("no known search leads to {}", snapshot.path);
    }
    return std::move(search_);
  }

 private:
  Result<> add_file(const Snapshot& snapshot, std::set<std::string>& search_path) {
    const auto bytes = TRY(read_file(snapshot.path));
    if (file_identity(snapshot.path).value_or(FileIdentity{}).modified_ns != snapshot.identity.modified_ns)
      return fail("a file has changed");
    const auto directory = directory_of(snapshot.path);
    const auto names = TRY(add_names(bytes, directory, search_path));
    if (names.is_read_once) read_once_.insert(snapshot.digest);
    TRY(check_copy(snapshot));
    if (&snapshot != &key_.snapshots.front()) return {};
    for (const auto* list : {&names.quoted, &names.angled}) {
      for (const auto& name : *list) add_first_include(name, directory);
    }
    return {};
  }

  Result<HeaderNames> add_names(std::string_view bytes, const std::string& directory,
                                std::set<std::string>& search_path) {
    auto names = TRY(find_header_names(bytes));
    expandable_words_.merge(names.expandable_words);
    append(macros_, names.macros);
    if (names.has_computed_include) search_path.insert(directory);
    for (const auto& name : names.quoted) beside_.emplace(directory, name);
    names_.insert(names.quoted.begin(), names.quoted.end());
    names_.insert(names.angled.begin(), names.angled.end());
    return names;
  }

  Result<> check_expandable_words(const Plan& plan) {
    for (const auto& pass : plan.passes) append(macros_, defined_macros(pass));
    const auto is_in_a_name = [&](const std::string& macro) { return expandable_words_.contains(macro); };
    if (std::ranges::any_of(macros_, is_in_a_name)) return fail("a macro may change a name in __has_include");
    return {};
  }

  // A precompiled header can take the place of a header that comes before all code.
  void add_first_include(const std::string& name, const std::string& directory) {
    for (const char* extension : {"", ".gch", ".pch"}) {
      names_.insert(name + extension);
      beside_.emplace(directory, name + extension);
    }
  }

  // gcc skips a copy of a header with #pragma once only if their modification times are equal, and a manifest
  // has no times.
  Result<> check_copy(const Snapshot& copy) const {
    const auto& first = *by_digest_.at(copy.digest);
    const bool is_same_file =
        first.identity.inode == copy.identity.inode && first.identity.device == copy.identity.device;
    if (is_same_file || !read_once_.contains(copy.digest) || is_harmless_duplicate(copy.path)) return {};
    return fail("{} is a copy of a header that has #pragma once", copy.path);
  }

  Result<> look_for(std::string directory, std::string_view name) {
    if (name.starts_with('/')) directory = "/";
    const auto [base, is_new] = search_.directories.try_emplace(directory);
    if (is_new) base->second.exists = is_directory(directory);
    if (!base->second.exists) return {};

    for (const auto part : split(name, '/')) {
      if (part.empty()) continue;
      const auto path = directory + std::string(part);
      const auto [known, is_first_look] = found_.try_emplace(path);
      if (is_first_look) known->second = TRY(record_entry(directory, std::string(part)));
      if (known->second != Found::directory) break;
      directory = path + "/";
    }
    return {};
  }

  Result<Found> record_entry(const std::string& directory, std::string name) {
    const auto path = directory + name;
    if (const auto read = digests_.find(path); read != digests_.end()) {
      found_digests_.insert(std::string(read->second));
      return Found::file;
    }
    auto& state = search_.directories[directory];
    state.exists = true;
    const auto found = what_is_at(path);
    if (found == Found::file && TRY(record_if_copy(path))) return found;
    (found == Found::nothing ? state.absent
     : found == Found::file  ? state.files
                             : state.directories)
        .push_back(std::move(name));
    return found;
  }

  Result<bool> record_if_copy(const std::string& path) {
    const auto identity = file_identity(path);
    if (!identity || may_have_changed(*identity, key_.started_ns)) return fail("a file has changed");
    if (!sizes_.contains(identity->size) || !is_file(path)) return false;
    Snapshot copy{path, *identity, Hasher().add(TRY(read_file(path))).digest()};
    if (!by_digest_.contains(copy.digest)) return false;
    TRY(check_copy(copy));
    found_digests_.insert(copy.digest);
    search_.copies.push_back(std::move(copy));
    return true;
  }

  const Key& key_;
  std::unordered_set<uint64_t> sizes_;                               // Of the files that were read.
  std::unordered_map<std::string_view, std::string_view> digests_;   // Of the same files, by path.
  std::unordered_map<std::string_view, const Snapshot*> by_digest_;  // The first file with each digest.
  std::unordered_set<std::string_view> read_once_;        // The digests of files with #pragma once.
  std::set<std::string> names_;                           // To look for in the search path.
  std::set<std::pair<std::string, std::string>> beside_;  // To look for in one directory.
  std::set<std::string> expandable_words_;
  Strings macros_{"linux", "unix"};  // The compiler itself defines these two.
  std::unordered_map<std::string, Found> found_;
  std::unordered_set<std::string> found_digests_;
  HeaderSearch search_;
};

}  // namespace

Result<HeaderSearch> record_header_search(const Plan& plan, const Key& key) {
  return SearchRecorder(key).record(plan);
}

bool is_as_recorded(const std::string& directory, const DirectoryState& state) {
  if (!state.exists) return !is_directory(directory);
  const auto all_are = [&](const Strings& names, Found wanted) {
    return std::ranges::all_of(
        names, [&](const std::string& name) { return what_is_at(directory + name) == wanted; });
  };
  if (!is_directory(directory) || !all_are(state.files, Found::file) ||
      !all_are(state.directories, Found::directory))
    return false;

  // One listing is faster than hundreds of failed lookups. Some file systems ignore case.
  constexpr size_t many_names = 32;
  if (state.absent.size() < many_names) return all_are(state.absent, Found::nothing);
  const auto listing = list_directory(directory);
  if (!listing) return all_are(state.absent, Found::nothing);
  std::unordered_set<std::string> listed;
  for (const auto& name : *listing) listed.insert(to_lower(name));
  return std::ranges::none_of(state.absent, [&](const std::string& name) {
    return listed.contains(to_lower(name)) && what_is_at(directory + name) != Found::nothing;
  });
}

bool may_have_changed(const FileIdentity& identity, int64_t since_ns) {
  // uv and conda install files as hard links, so an install in another cell updates the change time.
  const int64_t changed_ns = identity.links > 1 ? identity.modified_ns : identity.changed_ns;
  // Even where times have nanoseconds, the kernel takes them from a clock that ticks every few milliseconds.
  constexpr int64_t tick_ns = 50'000'000;
  const bool has_whole_seconds = changed_ns % 1'000'000'000 == 0;
  return changed_ns > since_ns - (has_whole_seconds ? time_resolution_ns : tick_ns);
}

}  // namespace wheelmill::compile
