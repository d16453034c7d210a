#include "compile/manifest/manifest.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/manifest/header_search.hpp"

namespace wheelmill::compile {
namespace {

// Raise this version after any change to the manifest's fields, or to what it checks.
constexpr std::string_view manifest_version = "wheelmill manifest 1";

// Enough for the Pythons and torch versions of a usual matrix.
constexpr size_t max_manifests = 32;

// These move the compiler's built-in directories.
constexpr std::string_view search_variables = "GCC_EXEC_PREFIX COMPILER_PATH SDKROOT";

struct FileContents {
  std::string path;
  uint64_t size = 0;
  std::string digest;

  static auto fields(auto& self) { return std::tie(self.path, self.size, self.digest); }
};

// All paths are portable.
struct Manifest {
  std::vector<FileContents> files;
  std::map<std::string, DirectoryState> directories;
  std::string links;  // From `link_pattern`.
  KeySummary key;
  std::string dependencies;

  static auto fields(auto& self) {
    return std::tie(self.files, self.directories, self.links, self.key, self.dependencies);
  }
};

bool has_digest(const std::string& path, const std::string& digest) {
  // Reading a pipe would block.
  if (!is_file(path)) return false;
  const auto bytes = read_file(path);
  return bytes && Hasher().add(*bytes).digest() == digest;
}

// Returns the identities of the manifest's files, and then those of its directories. A path where there is
// nothing gets an identity of zeros.
std::vector<FileIdentity> identities_of(const Manifest& manifest, const PortablePaths& paths) {
  std::vector<FileIdentity> identities;
  identities.reserve(manifest.files.size() + manifest.directories.size());
  for (const auto& file : manifest.files)
    identities.push_back(file_identity(paths.to_own(file.path)).value_or(FileIdentity{}));
  for (const auto& [directory, state] : manifest.directories) {
    // Without its final slash, the path also shows a file in the directory's place.
    auto path = paths.to_own(directory);
    if (path.size() > 1) path.pop_back();
    identities.push_back(file_identity(path).value_or(FileIdentity{}));
  }
  return identities;
}

// Returns a digest of which paths lead to the same file. The preprocessor skips a file or a directory that it
// has seen under another name, and gcc names a system header by its resolved path.
std::string link_pattern(const std::vector<FileIdentity>& identities) {
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> numbers{{{0, 0}, 0}};
  std::vector<uint64_t> pattern;
  pattern.reserve(identities.size());
  for (const auto& identity : identities)
    pattern.push_back(numbers.try_emplace({identity.device, identity.inode}, numbers.size()).first->second);
  return Hasher().add(codec::encode(pattern)).digest();
}

// `id` identifies the manifest. Files that had the same identities at an earlier check are not read again.
bool have_same_contents(const std::vector<FileContents>& files, std::span<const FileIdentity> found,
                        const PortablePaths& paths, const std::string& id, const std::string& digest_cache) {
  Hasher identities;
  identities.add(id);
  std::vector<const FileContents*> identified;
  std::vector<const FileContents*> others;
  for (size_t i = 0; i < files.size(); ++i) {
    if (found[i].size != files[i].size) return false;
    const bool is_identified = identifies_contents(found[i]);
    identities.add(is_identified ? identity_text(found[i]) : "");
    (is_identified ? identified : others).push_back(&files[i]);
  }
  const auto is_unchanged = [&](const FileContents* file) {
    return has_digest(paths.to_own(file->path), file->digest);
  };
  if (!std::ranges::all_of(others, is_unchanged)) return false;
  if (recall_digest(digest_cache, identities.digest()) == id) return true;
  if (!std::ranges::all_of(identified, is_unchanged)) return false;
  remember_digest(digest_cache, identities.digest(), id);
  return true;
}

}  // namespace

std::string manifest_list_key(const Plan& plan, const Toolchain& toolchain) {
  const PortablePaths paths(plan.paths.object, plan.places.output);
  Hasher hasher;
  hasher.add(manifest_version)
      .add(key_version)
      .add(toolchain.digest)
      .add_all(plan.key_parts)
      .add_all(paths.description());
  // The slash lets a directory match its own prefix.
  const auto add_paths = [&](const Strings& words) {
    hasher.add(std::to_string(words.size()));
    for (const auto& word : words) hasher.add(paths.text_to_portable(word + "/"));
  };
  const auto& places = plan.places;
  add_paths({places.directory, places.logical_directory, places.source, plan.paths.location});
  hasher.add(plan.paths.output_in_key(places.output));
  add_paths(places.include_directories);
  add_paths(plan.programs);
  add_paths(plan.tool_directories);
  for (const auto name : split_words(search_variables)) add_paths({value_or(plan.variables, name)});
  for (const auto* map : {&plan.paths.key, &plan.paths.device}) {
    Strings rules;
    for (const auto& [from, to] : map->rules()) rules.push_back(paths.to_portable(from) + "=" + to);
    std::ranges::sort(rules);
    hasher.add_all(rules);
  }
  const auto own_options = plan.paths.object.options();
  for (const auto& pass : plan.passes) {
    // The order of the launcher's own options depends on the lengths of the paths.
    auto words = pass.command.arguments;
    std::erase_if(words, [&](const std::string& word) { return std::ranges::count(own_options, word) > 0; });
    if (const auto option = std::ranges::find(words, "-MF"); words.end() - option > 1) *(option + 1) = "";
    add_paths(words);
  }
  return hasher.digest();
}

Manifests::Manifests(const Plan& plan, std::string list_key, Storage& storage, std::string digest_cache)
    : plan_(plan),
      storage_(storage),
      digest_cache_(std::move(digest_cache)),
      paths_(plan.paths.object, plan.places.output),
      list_key_(std::move(list_key)) {}

std::optional<ManifestHit> Manifests::find() const {
  for (const auto& id : load<Strings>(storage_, Section::notes, list_key_).value_or(Strings{})) {
    auto manifest = load<Manifest>(storage_, Section::notes, id);
    if (!manifest) continue;
    const auto identities = identities_of(*manifest, paths_);
    if (link_pattern(identities) != manifest->links ||
        !have_same_contents(manifest->files, identities, paths_, id, digest_cache_))
      continue;
    const auto is_unchanged = [&](const auto& item) {
      return is_as_recorded(paths_.to_own(item.first), item.second);
    };
    if (!std::ranges::all_of(manifest->directories, is_unchanged)) continue;

    for (auto& file : manifest->key.files) file.path = paths_.to_own(file.path);
    return ManifestHit{std::move(manifest->key), paths_.text_to_own(std::move(manifest->dependencies))};
  }
  return std::nullopt;
}

Result<> Manifests::add(const Key& key, const std::string& dependencies) const {
  if (key.may_read_clock) return fail("the text contains a date or a time");
  const auto tests_for_header = [](const std::string& word) {
    return to_lower(word).contains("has_include");
  };
  if (std::ranges::any_of(plan_.key_parts, tests_for_header)) return fail("an option uses __has_include");
  const auto names_another_output = [](const std::string& word) { return word.starts_with("-fdeps-file="); };
  if (std::ranges::any_of(plan_.passes.front().command.arguments, names_another_output))
    return fail("the preprocessor writes a list of C++ modules");
  // The files were hashed after the preprocessor read them, so they must not have changed in between.
  const auto is_recent = [&](const Snapshot& file) {
    return may_have_changed(file.identity, key.started_ns);
  };
  if (std::ranges::any_of(key.snapshots, is_recent)) return fail("a file has changed");
  auto search = TRY(record_header_search(plan_, key));

  Manifest manifest{.key = key, .dependencies = paths_.text_to_portable(dependencies)};
  for (const auto* files : {&key.snapshots, &std::as_const(search.copies)}) {
    for (const auto& file : *files)
      manifest.files.push_back({paths_.to_portable(file.path), file.identity.size, file.digest});
  }
  for (auto& [directory, state] : search.directories)
    manifest.directories[paths_.to_portable(directory)] = std::move(state);
  for (auto& file : manifest.key.files) file.path = paths_.to_portable(file.path);
  manifest.links = link_pattern(identities_of(manifest, paths_));

  const auto encoded = codec::encode(manifest);
  const auto id = Hasher().add(list_key_).add(encoded).digest();
  if (const auto stored = storage_.put(Section::notes, id, encoded); !stored)
    return fail("{}", stored.error().message);
  // If two cells update the list at the same time, one manifest is lost until its compile is seen again.
  auto ids = load<Strings>(storage_, Section::notes, list_key_).value_or(Strings{});
  std::erase(ids, id);
  ids.insert(ids.begin(), id);
  ids.resize(std::min(ids.size(), max_manifests));
  std::ignore = store(storage_, Section::notes, list_key_, ids);
  return {};
}

}  // namespace wheelmill::compile
