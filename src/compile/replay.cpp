#include "compile/replay.hpp"

#include "compile/args/words.hpp"

namespace wheelmill::compile {

std::map<uint64_t, std::string> files_named_in(std::string_view messages, std::span<const NamedFile> files) {
  std::map<uint64_t, std::string> named;
  for (size_t index = 0; index < files.size(); ++index) {
    const auto& path = files[index].path;
    if (!path.empty() && messages.contains(path)) named.emplace(index, path);
  }
  return named;
}

Entry make_entry(std::string object, const Captured& result, std::span<const NamedFile> files,
                 uint64_t milliseconds) {
  return {std::move(object), result.output, result.error, files_named_in(result.output + result.error, files),
          milliseconds};
}

Captured replayed(const Entry& entry, std::span<const NamedFile> files) {
  StringMap ours;
  for (const auto& [index, theirs] : entry.named_files) {
    if (index < files.size()) ours[theirs] = files[index].path;
  }
  return {.output = replace_paths(entry.output, ours), .error = replace_paths(entry.error, ours)};
}

std::string nvcc_dependencies(const Call& call, std::span<const NamedFile> files) {
  const bool wants_system =
      is_one_of(call.words({Role::dependencies}).back(), "-MD --generate-dependencies-with-compile");
  Strings paths;
  for (const auto& file : files) {
    if (file.is_read && (wants_system || !file.is_system))
      paths.push_back(replace_all(file.path, " ", "\\ "));
  }
  const auto targets = call.values(Role::dependency_target);
  auto rule =
      fmt::format("{} : {}\n", targets.empty() ? call.output() : targets.back(), join(paths, " \\\n    "));
  if (call.has(Role::phony_targets)) {
    for (size_t i = 1; i < paths.size(); ++i) rule += fmt::format("\n{}:\n", paths[i]);
  }
  return rule;
}

}  // namespace wheelmill::compile
