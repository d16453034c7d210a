#include "agent/isolation/sudo.hpp"

#include <fcntl.h>
#include <grp.h>
#include <unistd.h>

#include "agent/isolation/sandbox.hpp"
#include "base/files.hpp"
#include "base/lock.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

struct Call {
  std::string user = "root";
  bool through_shell = false;
  StringMap variables;
  Strings command;
};

Result<Call> parse_call(const Strings& arguments) {
  Call call;
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-')) {
    const std::string_view option = *next++;
    if (option == "--") break;
    if (option.starts_with("--user=")) {
      call.user = option.substr(7);
    } else if (option == "--user" && next != arguments.end()) {
      call.user = *next++;
    } else if (option == "--login" || option == "--shell") {
      call.through_shell = true;
    } else if (option.starts_with("--preserve-env") || option == "--non-interactive" ||
               option == "--set-home") {
      continue;
    } else {
      const size_t user = option.find('u');
      const auto letters = option.substr(0, user).substr(1);
      if (letters.find_first_not_of("EHnSkKvis") != std::string_view::npos) {
        return fail("the sandbox's sudo does not support the option {}", option);
      }
      call.through_shell |= letters.contains('i') || letters.contains('s');
      if (user == std::string_view::npos) continue;
      call.user = user + 1 < option.size() || next == arguments.end() ? std::string(option.substr(user + 1))
                                                                      : *next++;
    }
  }
  for (; next != arguments.end() && next->contains('=') && !next->starts_with('/'); ++next) {
    call.variables[next->substr(0, next->find('='))] = next->substr(next->find('=') + 1);
  }
  call.command.assign(next, arguments.end());
  return call;
}

// Reads /etc/passwd directly. A static program cannot use NSS, and this file lists all of the sandbox's
// users.
Result<std::pair<uid_t, gid_t>> find_user(const std::string& name) {
  const auto accounts = TRY(read_file("/etc/passwd"));
  for (const auto line : split_lines(accounts)) {
    const auto fields = split(line, ':');
    if (fields.size() < 4 || fields[0] != name) continue;
    return std::pair<uid_t, gid_t>(parse_integer(fields[2]).value_or(0),
                                   parse_integer(fields[3]).value_or(0));
  }
  return fail("unknown user {}", name);
}

// In the sandbox of a non-root user, root's files can be replaced but not edited. So the first sudo call
// makes user-owned copies of the files that package managers and scripts edit in place.
void copy_root_owned_files() {
  constexpr uint64_t largest = uint64_t{32} << 20;
  const auto marker = open_file(join_path(sandbox_agent_directory, "taken-over"), O_RDWR | O_CREAT);
  if (!marker || !wait_for_lock(*marker, LockMode::exclusive, "the marker") ||
      !read_all(marker->get()).value_or("").empty())
    return;

  Strings paths{"/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock", "/var/log/dpkg.log",
                "/var/log/alternatives.log", "/var/lib/apt/extended_states"};
  for (const char* directory :
       {"/etc", "/etc/apt", "/etc/apt/sources.list.d", "/var/lib/dpkg", "/var/log/apt",
        "/var/lib/dpkg/triggers", "/var/lib/dpkg/alternatives", "/var/cache/debconf"}) {
    for (const auto& name : list_directory(directory).value_or(Strings{}))
      paths.push_back(join_path(directory, name));
  }
  for (const auto& name : list_directory("/var/lib/apt/lists").value_or(Strings{})) {
    if (name.ends_with("Release")) paths.push_back("/var/lib/apt/lists/" + name);
  }
  for (const auto& path : paths) {
    const auto info = link_info(path);
    if (!info || info->kind != FileKind::file || info->owner == getuid() || info->size > largest) continue;
    best_effort(write_file_atomically(path, read_file(path).value_or(""), info->mode | 0600));
  }
  best_effort(write_all(marker->get(), "done"));
}

Result<> become(uid_t user, gid_t group) {
  if (user == getuid()) return {};
  if (getuid() == 0 && setgroups(0, nullptr) == 0) {
    if (setgid(group) != 0 || setuid(user) != 0) return fail_errno("change", "the user");
    return {};
  }
  // The sandbox has only one real user id, so map that id to the requested user in a new user namespace.
  copy_root_owned_files();
  TRY(os::enter_user_namespace(user, group));
  return os::ignore_changes_of_owner();
}

}  // namespace

Result<Command> prepare_sudo(const Strings& arguments) {
  auto call = TRY(parse_call(arguments));
  auto environment = current_environment();
  call.variables.insert({{"SUDO_USER", value_or(environment, "USER")},
                         {"SUDO_UID", std::to_string(getuid())},
                         {"SUDO_GID", std::to_string(getgid())},
                         {"USER", call.user},
                         {"LOGNAME", call.user}});
  call.variables.merge(environment);

  const auto [user, group] = TRY(find_user(call.user));
  TRY(become(user, group));
  if (call.command.empty()) call.command = {call.through_shell ? "bash" : "true"};
  return Command{std::move(call.command), std::move(call.variables)};
}

}  // namespace wheelmill::agent
