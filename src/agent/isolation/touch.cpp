#include "agent/isolation/touch.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "agent/isolation/sandbox.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// A call with this many files counts as a bulk call, even if it sets no explicit time.
constexpr size_t bulk_file_count = 64;

struct Touch {
  Strings options;
  Strings files;
  bool names_time = false;
  bool follows_links = true;
};

// Parses the options of GNU touch. Options may follow the files, and long options may be abbreviated.
Touch parse_touch(const Strings& arguments) {
  Touch call;
  bool only_files = false;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view word = *next++;
    if (only_files || word == "-" || !word.starts_with('-')) {
      call.files.emplace_back(word);
      continue;
    }
    only_files = word == "--";
    if (only_files) continue;
    call.options.emplace_back(word);
    bool value_follows = false;
    if (word.starts_with("--")) {
      const bool time = word.starts_with("--d") || word.starts_with("--r");
      call.names_time |= time;
      call.follows_links &= !word.starts_with("--no-d");
      value_follows = (time || word.starts_with("--t")) && !word.contains('=');
    } else {
      const size_t time = word.find_first_of("drt");
      call.names_time |= time != std::string_view::npos;
      call.follows_links &= !word.substr(0, time).contains('h');
      value_follows = time == word.size() - 1;
    }
    if (value_follows && next != arguments.end()) call.options.push_back(*next++);
  }
  return call;
}

auto time_of_change(const struct stat& status) {
  const auto changed = os::times_of(status).changed;
  return std::pair(changed.tv_sec, changed.tv_nsec);
}

// Whether the file belongs to the machine: it is in a shared directory, or is unchanged since the job
// started.
bool belongs_to_machine(const std::string& file, bool follows_links, const struct stat& job_start) {
  const auto is_shared = [](std::string_view path) {
    return is_within(path, sandbox_agent_directory) || is_within(path, "/proc") || is_within(path, "/sys") ||
           (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
  };
  if (is_shared(file)) return true;
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return false;
  const bool stops_here = S_ISLNK(status.st_mode) && !follows_links;
  // Skip a broken link, because touch would create its target, which could be anywhere.
  if (!stops_here && S_ISLNK(status.st_mode) && stat(file.c_str(), &status) != 0) return true;
  return time_of_change(status) < time_of_change(job_start) ||
         is_shared(real_path(stops_here ? parent_path(file) : file).value_or(""));
}

}  // namespace

Result<Command> prepare_touch(const Strings& arguments) {
  const auto own = join_path(sandbox_agent_directory, "bin/touch");
  Strings directories;
  const auto path = environment_value("PATH");
  for (const auto directory : split(path, ':')) {
    if (normal_path(directory) != parent_path(own)) directories.emplace_back(directory);
  }
  Command command{.arguments = {"touch"},
                  .program = find_program("touch", join(directories, ":")).value_or("/bin/touch")};

  auto call = parse_touch(arguments);
  struct stat job_start{};
  if ((!call.names_time && call.files.size() < bulk_file_count) || call.files.empty() ||
      lstat(own.c_str(), &job_start) != 0) {
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return command;
  }
  std::erase_if(call.files,
                [&](const auto& file) { return belongs_to_machine(file, call.follows_links, job_start); });
  if (call.files.empty()) return Command{{"/bin/true"}};
  command.arguments.insert(command.arguments.end(), call.options.begin(), call.options.end());
  command.arguments.emplace_back("--");
  command.arguments.insert(command.arguments.end(), call.files.begin(), call.files.end());
  return command;
}

}  // namespace wheelmill::agent
