#include "compile/memory.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "compile/sharing.hpp"

namespace wheelmill::compile {
namespace {

// A /proc that was mounted for another pid namespace gives our numbers to other processes.
bool proc_is_ours() {
  static const bool is_ours = read_link("/proc/self").value_or("") == std::to_string(getpid());
  return is_ours;
}

uint64_t page_bytes() { return static_cast<uint64_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root) {
  std::optional<uint64_t> tightest;
  const auto look_upwards = [&](const std::string& mount, std::string_view group, const char* file) {
    for (auto folder = normal_path(group);; folder = parent_path(folder)) {
      const auto text = read_file(fmt::format("{}{}/{}", mount, folder, file)).value_or("");
      if (const auto limit = parse_integer(trim(text)); limit && *limit > 0) {
        tightest = std::min<uint64_t>(tightest.value_or(*limit), *limit);
      }
      if (folder == "/") return;
    }
  };
  for (const auto line : split_lines(membership)) {
    // "4:memory:/path" in version 1, "0::/path" in version 2.
    const auto fields = split(line, ':');
    if (fields.size() < 3 || !fields[2].starts_with('/')) continue;
    const auto group = line.substr(fields[0].size() + fields[1].size() + 2);
    if (fields[1].empty()) {
      look_upwards(root, group, "memory.max");
      look_upwards(root, group, "memory.high");
    } else if (std::ranges::count(split(fields[1], ','), "memory") > 0) {
      look_upwards(root + "/memory", group, "memory.limit_in_bytes");
    }
  }
  return tightest;
}

uint64_t memory_limit(uint64_t wanted) {
  const uint64_t installed = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  const auto allowed = cgroup_memory_limit(read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
  // The rest is for what is not a compile: Python with torch loaded, linkers, the system.
  const uint64_t most = std::min(installed, allowed.value_or(installed)) / 10 * 9;
  return wanted > 0 ? std::min(wanted, most) : most;
}

std::vector<int> process_tree(int process) {
  std::vector<int> tree{process};
  for (size_t i = 0; i < tree.size() && proc_is_ours(); ++i) {
    const auto tasks = fmt::format("/proc/{}/task", tree[i]);
    for (const auto& task : list_folder(tasks).value_or(Strings{})) {
      const auto children = read_file(fmt::format("{}/{}/children", tasks, task)).value_or("");
      for (const auto word : split_words(children)) {
        if (const auto child = parse_integer(word)) tree.push_back(static_cast<int>(*child));
      }
    }
  }
  return tree;
}

uint64_t resident_bytes(const std::vector<int>& processes) {
  if (!proc_is_ours()) return 0;
  uint64_t pages = 0;
  for (const int process : processes) {
    const auto sizes = read_file(fmt::format("/proc/{}/statm", process)).value_or("");
    const auto words = split_words(sizes);
    if (words.size() > 1) pages += parse_integer(words[1]).value_or(0);
  }
  return pages * page_bytes();
}

}  // namespace wheelmill::compile
