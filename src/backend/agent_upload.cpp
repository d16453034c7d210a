#include "backend/agent_upload.hpp"

#include <array>
#include <mutex>

#include "agent/isolation/place.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::backend {
namespace {

constexpr size_t max_startup_output = size_t{1} << 20;

// All user-supplied values arrive on standard input. The engine sends data only when the script asks for it,
// because `head` may read ahead.
constexpr std::string_view script_start =
    R"sh(set -e; say() { echo; echo "wheelmill: $*"; }; say $(uname -sm); read -r d; read -r path; read -r version; )sh";
constexpr std::string_view choose_cache =
    R"sh(d=${d:-${WHEELMILL_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/wheelmill}}; )sh";
// Any user can make a directory of this name first, and put a program there.
constexpr std::string_view choose_temporary =
    R"sh(d=${d:-${TMPDIR:-/tmp}}/wheelmill-worker-$(id -u); mkdir -p -m 700 "$d"; )sh"
    R"sh(if test -L "$d"; then false; else test -O "$d"; fi || { echo "$d belongs to another user" >&2; exit 1; }; )sh";
constexpr std::string_view script_end =
    R"sh(p=$d/programs/$version; )sh"
    R"sh(test -x "$p/wheelmill-agent" || { mkdir -p "$p"; for name in libwheelmill-hook.so wheelmill-agent; do )sh"
    R"sh(say send $name; read -r size; head -c $size > "$p/.$$"; test $(wc -c < "$p/.$$") = $size; )sh"
    R"sh(chmod 755 "$p/.$$"; ln "$p/.$$" "$p/$name" 2> /dev/null || test -x "$p/$name"; rm "$p/.$$"; done; }; )sh"
    R"sh(PATH=$path${path:+:}$PATH; say ready "$d"; exec "$p/wheelmill-agent" outer)sh";

// Returns the directory of the agent for `system`. Agents for other systems are in subdirectories such as
// linux-aarch64.
Result<std::string> programs_for(const std::string& system, const std::string& own_directory) {
  const auto words = split_words(system);
  const bool is_ours =
      words.size() == 2 && words[0] == "Linux" && agent::runner_arch(words[1]) == agent::runner_arch();
  auto directory =
      is_ours ? own_directory
              : join_path(own_directory, to_lower(replace_all(replace_all(system, " ", "-"), "/", "-")));
  if (is_file(directory + "/wheelmill-agent")) return directory;
  return fail("there is no agent for {}", system)
      .help("expected it in {}; docs/guides/install.md and docs/guides/windows.md explain how to build it",
            directory);
}

// A missing hook reads as empty, because only Linux has one.
Result<std::string> read_program(const std::string& file) {
  return file_name(file) == agent::hook_name && !is_file(file) ? "" : read_file(file);
}

}  // namespace

std::string upload_script(DefaultDirectory directory) {
  return fmt::format("{}{}{}", script_start,
                     directory == DefaultDirectory::cache ? choose_cache : choose_temporary, script_end);
}

Result<std::string> read_script_line(int output) {
  constexpr std::string_view sign = "wheelmill: ";
  std::string line;
  std::array<char, 1> next{};
  for (size_t count = 0; count < max_startup_output && TRY(read_some(output, next)) == 1; ++count) {
    if (next[0] != '\n') {
      line += next[0];
    } else if (line.starts_with(sign)) {
      return line.substr(sign.size());
    } else {
      line.clear();
    }
  }
  return std::unexpected(Error{.kind = Error::Kind::unexplained});  // The cause is in ssh's error output.
}

Result<std::string> version_of(const Strings& files) {
  static std::mutex mutex;
  static std::map<Strings, std::string> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(files)) {
    hash::Sha256 hash;
    for (const auto& file : files) hash.add(TRY(read_program(file)));
    known[files] = hash.hex().substr(0, 16);
  }
  return known[files];
}

Result<std::string> upload_agent(int input, int output, const std::string& own_programs,
                                 const UploadPlace& place) {
  const auto programs = TRY(programs_for(TRY(read_script_line(output)), own_programs));
  TRY(write_all(
      input,
      fmt::format("{}\n{}\n{}\n", place.directory, join(place.path, ":"),
                  TRY(version_of({join_path(programs, agent::hook_name), programs + "/wheelmill-agent"})))));
  auto text = TRY(read_script_line(output));
  for (; text.starts_with("send "); text = TRY(read_script_line(output))) {
    const auto program = TRY(read_program(join_path(programs, file_name(text.substr(5)))));
    best_effort(write_all(input, fmt::format("{}\n{}", program.size(), program)));
  }
  return text.substr(text.find(' ') + 1);
}

}  // namespace wheelmill::backend
