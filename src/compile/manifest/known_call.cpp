#include "compile/manifest/known_call.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/hasher.hpp"
#include "compile/storage/cache_files.hpp"
#include "compile/storage/storage.hpp"

namespace wheelmill::compile {
namespace {

struct Remembered {
  std::vector<std::string> watched;
  std::string state;  // The digest of what is at the watched paths.
  std::string manifest_list_key;
  std::vector<std::pair<std::string, std::string>> object_paths;
  std::string dependency_file;
  size_t dependency_passes = 0;

  static auto fields(auto& self) {
    return std::tie(self.watched, self.state, self.manifest_list_key, self.object_paths, self.dependency_file,
                    self.dependency_passes);
  }
};

// Fails if something changed so shortly before `since_ns` that a further change could go unnoticed.
Result<std::string> state_of(const Strings& paths, int64_t since_ns) {
  Hasher hasher;
  for (const auto& path : paths) {
    const auto identity = file_identity(path);
    if (identity && identity->changed_ns > since_ns - time_resolution_ns) return fail("{} has changed", path);
    hasher.add(identity ? TRY(fingerprint(path, *identity)) : "");
  }
  return hasher.digest();
}

// A script could consult anything.
bool is_binary(const std::string& program) {
  std::array<char, 4> start{};
  const auto file = open_file(program, O_RDONLY);
  return file && read_some(file->get(), start) && std::string_view(start.data(), start.size()) == "\177ELF";
}

// The dynamic loader also looks for libraries in these subdirectories.
constexpr std::string_view loader_subdirectories = "glibc-hwcaps tls x86_64 haswell avx512_1 aarch64 atomics";

// The working directory changes with every output file, so only the names that could hide a tool are watched.
void watch_working_directory(const Toolchain& toolchain, std::set<std::string>& paths) {
  for (const auto& file : toolchain.files) paths.emplace(file_name(file));
  for (const auto name : split_words(loader_subdirectories)) paths.emplace(name);
}

// A new file in a directory changes the directory's identity.
Strings paths_to_watch(const Plan& plan, const Toolchain& toolchain, const Strings& driver_inputs) {
  std::set<std::string> paths(driver_inputs.begin(), driver_inputs.end());
  paths.insert("/etc/ld.so.cache");
  for (const auto& file : toolchain.files)
    paths.insert({file, parent_path(file), parent_path(real_path(file).value_or(file))});
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) {
    const auto directories = value_or(plan.variables, name);
    if (directories.empty()) continue;
    for (const auto directory : split(directories, ':')) {
      // An empty entry means the working directory. nvcc ends LD_LIBRARY_PATH with one.
      if (directory.empty() || directory == ".") {
        watch_working_directory(toolchain, paths);
      } else {
        paths.emplace(directory);
      }
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

KnownCalls::KnownCalls(const std::string& directory, const Command& compiler, const Call& call)
    : started_ns_(now_ns()) {
  Hasher hasher;
  hasher.add(compiler.program).add(compiler.arguments.front()).add_all(call.words_except({}));
  // The boot id stands for the processor, which -march=native depends on. The launcher's own file stands for
  // the version of wheelmill.
  hasher.add(current_directory().value_or("")).add(read_file("/proc/sys/kernel/random/boot_id").value_or(""));
  hasher.add(identity_text(file_identity("/proc/self/exe").value_or(FileIdentity{})));
  for (const auto& [name, value] : *compiler.environment) {
    if (!name.starts_with("WHEELMILL_") && !is_one_of(name, "_ OLDPWD SHLVL")) hasher.add(name).add(value);
  }
  key_ = hasher.digest();
  // The directory is a table of 4096 files that overwrite each other, so it never needs cleaning.
  if (!directory.empty()) path_ = join_path(directory, key_.substr(0, 3));
}

std::optional<KnownCall> KnownCalls::recall(Plan begun) const {
  auto known = codec::decode<Remembered>(unpack(key_, read_file(path_).value_or("")).value_or(""));
  if (!known || state_of(known->watched, started_ns_).value_or("") != known->state) return std::nullopt;
  for (const auto& [from, to] : known->object_paths) begun.paths.object.add(from, to);
  begun.dependency_file = std::move(known->dependency_file);
  begun.dependency_passes = known->dependency_passes;
  return KnownCall{std::move(begun), std::move(known->manifest_list_key)};
}

void KnownCalls::remember(const Plan& plan, const Toolchain& toolchain,
                          const std::string& manifest_list_key) const {
  if (path_.empty() || !plan.driver_inputs || !std::ranges::all_of(plan.programs, is_binary)) return;
  Remembered known{.watched = paths_to_watch(plan, toolchain, *plan.driver_inputs),
                   .manifest_list_key = manifest_list_key,
                   .dependency_file = plan.dependency_file,
                   .dependency_passes = plan.dependency_passes};
  for (const auto& [from, to] : plan.paths.object.rules()) known.object_paths.emplace_back(from, to);
  known.state = state_of(known.watched, started_ns_).value_or("");
  if (known.state.empty() || !make_directories(parent_path(path_))) return;
  if (const auto packed = pack(key_, codec::encode(known)))
    best_effort(write_file_atomically(path_, *packed));
}

}  // namespace wheelmill::compile
