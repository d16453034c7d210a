#include "compile/process_tree.hpp"

#include <unistd.h>

#include "base/files.hpp"

namespace wheelmill::compile {
namespace {

// If /proc was mounted for another pid namespace, our process ids name other processes there.
bool proc_is_ours() {
  static const bool is_ours = read_link("/proc/self").value_or("") == std::to_string(getpid());
  return is_ours;
}

uint64_t page_bytes() { return static_cast<uint64_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

std::vector<int> process_tree(int process) {
  std::vector<int> tree{process};
  for (size_t i = 0; i < tree.size() && proc_is_ours(); ++i) {
    const auto tasks = fmt::format("/proc/{}/task", tree[i]);
    for (const auto& task : list_directory(tasks).value_or(Strings{})) {
      const auto children = read_file(fmt::format("{}/{}/children", tasks, task)).value_or("");
      for (const auto word : split_words(children)) {
        if (const auto child = parse_integer(word)) tree.push_back(static_cast<int>(*child));
      }
    }
  }
  return tree;
}

bool is_stopped(int process) {
  return proc_is_ours() &&
         read_file(fmt::format("/proc/{}/status", process)).value_or("").contains("\nState:\tT");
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
