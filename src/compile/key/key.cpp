#include "compile/key/key.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "compile/child.hpp"
#include "compile/key/python/any_python.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// The preprocessor's messages are part of the key, because a #warning or a missing directory leaves no trace
// in its output.
void hash_messages(const std::string& messages, const std::vector<NamedFile>& files, Hasher& hasher) {
  StringMap placeholders;
  for (const auto& [index, path] : files_named_in(messages, files))
    placeholders[path] = fmt::format("<{}>", index);
  hasher.add(replace_paths(messages, placeholders));
}

// Each file's own bytes are hashed too. Preprocessing drops comments and columns, but warnings and debug
// information depend on them.
Result<> hash_bytes(const std::string& path, Key& key, Hasher& hasher) {
  const auto identity = file_identity(path);
  if (!identity || !is_file(path)) return fail("a line marker names something that is not a file");
  key.snapshots.push_back({path, *identity, Hasher().add(TRY(read_file(path))).digest()});
  hasher.add(key.snapshots.back().digest);
  return {};
}

// Python's headers count as one ingredient, so that another Python is reported as one difference.
void describe_files(Key& key, const PathMap& paths) {
  const auto python = PythonHeaders::find(key.files);
  for (const auto& [path, identity, digest] : key.snapshots) {
    const bool is_pythons = python && python->kind_of(path, false) == HeaderKind::python;
    add_ingredient(key.ingredients, is_pythons ? Ingredient::python : Ingredient::file,
                   is_pythons ? "" : paths.map(path), digest);
  }
}

// Whether one of the build's own prefix maps could match a path of this compile. Each conda Python adds a map
// for the directory in which that Python was built. It matches nothing, and must not make the keys differ.
bool may_apply(const Argument& mapping, const Places& places, const std::vector<NamedFile>& files) {
  const auto prefix = mapping.value.substr(0, mapping.value.find('='));
  const auto applies = [&](const std::string& path) {
    return path.starts_with(prefix) || normal_path(join_path(places.directory, path)).starts_with(prefix);
  };
  return !prefix.starts_with('/') || applies(places.directory) || applies(places.logical_directory) ||
         std::ranges::any_of(files, applies, &NamedFile::path);
}

bool is_unchanged(const Snapshot& snapshot) {
  auto now = file_identity(snapshot.path);
  if (!now) return false;
  const auto& then = snapshot.identity;
  // uv and conda install files as hard links, so an install in another cell updates the change time of this
  // cell's headers.
  if (now->links > 1 || then.links > 1) {
    now->links = then.links;
    now->changed_ns = then.changed_ns;
  }
  const auto bytes = read_file(snapshot.path);
  return *now == then && bytes && Hasher().add(*bytes).digest() == snapshot.digest;
}

// Whether a new header may have appeared that hides one that the compile read. Such a header would be in a
// searched directory, or in a subdirectory with the same names in its path as the hidden header.
bool search_may_differ(const Key& key, const Plan& plan) {
  std::set<std::string> starts(plan.places.include_directories.begin(),
                               plan.places.include_directories.end());
  starts.insert({"/usr/local/include", "/usr/include"});
  for (const auto& snapshot : key.snapshots) starts.insert(parent_path(snapshot.path));
  std::set<std::string_view> names;
  for (const auto& directory : starts) {
    for (const auto name : split(directory, '/')) names.insert(name);
  }

  Strings pending(starts.begin(), starts.end());
  std::set<std::pair<uint64_t, uint64_t>> seen;
  while (!pending.empty()) {
    const auto directory = std::move(pending.back());
    pending.pop_back();
    const auto identity = file_identity(directory);
    if (!identity || !seen.emplace(identity->device, identity->inode).second) continue;
    if (identity->changed_ns > key.started_ns - time_resolution_ns) return true;
    for (const auto& name : list_directory(directory).value_or(Strings{})) {
      if (names.contains(name)) pending.push_back(join_path(directory, name));
    }
  }
  return false;
}

Result<PassOutput> run_pass(const Pass& pass, const PathMap& paths) {
  auto text = TRY(capture_child(pass.command, pass.input));
  if (text.status != 0) return fail("the preprocessor failed");
  if (!text.output.starts_with("# ")) return fail("the preprocessor writes no line markers");
  TRY(check_self_contained(text.output));
  FileList list;
  Hasher hasher;
  hash_preprocessed(text.output, paths, list, hasher);
  return PassOutput{std::move(text.output), std::move(text.error), hasher.digest(), std::move(list.files)};
}

// Adds a pass's files to the list of all files. Their indexes in that list are hashed, because two files can
// have the same mapped name.
void merge_files(const std::vector<NamedFile>& files, FileList& all, Hasher& hasher) {
  for (const auto& file : files) {
    const auto [known, is_new] = all.indexes.try_emplace(file.path, all.files.size());
    if (is_new) all.files.push_back(file);
    if (!all.files[known->second].is_read) all.files[known->second] = file;
    hasher.add(std::to_string(known->second));
  }
}

// Returns every path that the compiler could put into the object.
Strings paths_in_object(const Plan& plan, const std::vector<NamedFile>& files) {
  const auto& places = plan.places;
  Strings paths{
      plan.paths.location,
      plan.paths.object.map(places.logical_directory.empty() ? places.directory : places.logical_directory)};
  for (const auto& file : files) paths.push_back(plan.paths.object.map(file.path));
  return paths;
}

// Finishes a hash that covers the text and these files. Returns the key's `digest` and `local_digest`.
std::pair<std::string, std::string> finish_digests(Hasher hasher, const Plan& plan,
                                                   const std::vector<NamedFile>& files) {
  for (const auto& mapping : plan.own_mappings) {
    if (may_apply(mapping, plan.places, files)) hasher.add_all(mapping.words);
  }
  auto digest = hasher.digest();
  return {std::move(digest), hasher.add_all(paths_in_object(plan, files)).digest()};
}

// `hasher` covers everything except the text and the files.
Result<> add_any_python_key(Key& key, Hasher hasher, const Plan& plan, const AnyPythonText& text,
                            const Strings& messages) {
  auto& shared = key.any_python.emplace();
  shared.files = TRY(text.finish(key, hasher));
  const auto files = files_of_any_python(key);
  for (const auto& printed : messages) hash_messages(printed, files, hasher);
  std::tie(shared.digest, shared.local_digest) = finish_digests(hasher, plan, files);
  return {};
}

}  // namespace

Result<Key> make_key(const Plan& plan, const Toolchain& toolchain) {
  Key key{.ingredients = plan.ingredients, .toolchain = toolchain.digest, .started_ns = now_ns()};
  key.embeds_paths = plan.has_debug_information;
  key.ingredients.insert(toolchain.ingredients.begin(), toolchain.ingredients.end());
  Hasher hasher;
  hasher.add(key_version).add(key.toolchain).add_all(plan.key_parts);
  add_ingredient(key.ingredients, Ingredient::effect, "what the compiler passes to its tools",
                 Hasher().add_all(plan.key_parts).digest());
  for (const auto& [name, path] :
       {std::pair("the working directory", plan.paths.key.map(plan.places.directory)),
        {"the source's path", plan.paths.key.map(plan.places.source)},
        {"the output's path", plan.paths.output_in_key(plan.places.output)}}) {
    hasher.add(path);
    add_ingredient(key.ingredients, Ingredient::place, name, path);
  }

  const Hasher without_text = hasher;
  AnyPythonText any_python(plan);
  Strings messages;
  FileList list;
  for (size_t i = 0; i < plan.passes.size(); ++i) {
    auto pass = TRY(run_pass(plan.passes[i], plan.paths.key));
    key.embeds_paths = key.embeds_paths || asks_for_file_names(pass.text) ||
                       (plan.names_types_by_path && asks_for_type_names(pass.text));
    key.may_read_clock = key.may_read_clock || has_clock_literal(pass.text);
    key.text_bytes = std::max<uint64_t>(key.text_bytes, pass.text.size());
    if (plan.phases && plan.paths.device != plan.paths.object && !is_device_pass(*plan.phases, i))
      key.host_path_use = std::max(key.host_path_use, find_path_use(pass.text, plan.paths.project + "/"));
    hasher.add(pass.digest);
    add_ingredient(key.ingredients, Ingredient::effect, "the preprocessed text", pass.digest);
    merge_files(pass.files, list, hasher);
    hash_messages(pass.messages, list.files, hasher);
    messages.push_back(pass.messages);
    any_python.add_pass(pass);
    if (i < plan.dependency_passes) key.dependency_count = list.files.size();
    if (plan.phases) key.passes.push_back(std::move(pass));
  }
  key.files = std::move(list.files);
  for (const auto& file : key.files) {
    if (file.is_read) TRY(hash_bytes(file.path, key, hasher));
  }
  describe_files(key, plan.paths.key);
  std::tie(key.digest, key.local_digest) = finish_digests(hasher, plan, key.files);
  if (!any_python.reads_python()) return key;

  if (const auto added = add_any_python_key(key, without_text, plan, any_python, messages); !added) {
    key.any_python.reset();
    key.python_use = added.error().message;
  }
  return key;
}

std::vector<NamedFile> files_of_any_python(const KeySummary& key) {
  std::vector<NamedFile> files;
  if (!key.any_python) return files;
  for (const uint64_t index : key.any_python->files) files.push_back(key.files.at(index));
  return files;
}

bool is_tied_to_its_paths(std::string_view object, const Key& key, const Plan& plan) {
  // Newer versions of clang name a global symbol after HIP's unit id, which hashes the project's path.
  return key.embeds_paths || plan.paths.key.occurs_in(object) || object.contains("__hip_cuid_");
}

bool toolchain_is_current(const Key& key, const Plan& plan, const std::string& digest_cache) {
  return identify_toolchain(plan, digest_cache).value_or(Toolchain{}).digest == key.toolchain;
}

bool key_is_current(const Key& key, const Plan& plan, const std::string& digest_cache) {
  if (!std::ranges::all_of(key.snapshots, is_unchanged)) return false;
  if (plan.phases) {
    // The phases compiled exactly the text that was hashed. Only the headers of nvcc's generated code were
    // read again, so only that pass is repeated.
    const auto again = run_pass(plan.passes.back(), plan.paths.key);
    return again && again->digest == key.passes.back().digest &&
           toolchain_is_current(key, plan, digest_cache);
  }
  if (!toolchain_is_current(key, plan, digest_cache)) return false;
  if (!key.may_read_clock && !search_may_differ(key, plan)) return true;
  const auto again = make_key(plan, {.digest = key.toolchain});
  return again && again->digest == key.digest;
}

}  // namespace wheelmill::compile
