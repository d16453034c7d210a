#include "agent/outer/removal.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

void for_each_path(const Strings& paths, const std::function<void(const std::string&)>& work) {
  constexpr size_t max_threads = 32;
  constexpr size_t paths_per_thread = 4;
  std::atomic<size_t> next = 0;
  const auto take_paths = [&] {
    for (size_t i = next++; i < paths.size(); i = next++) work(paths[i]);
  };
  std::vector<std::jthread> threads(std::min(max_threads, paths.size() / paths_per_thread));
  for (auto& thread : threads) thread = std::jthread(take_paths);
  take_paths();
}

// Works breadth-first, so that the threads share the work wherever in the tree the files are.
void remove_level(const Strings& paths) {
  std::mutex mutex;
  Strings directories;
  Strings below;
  for_each_path(paths, [&](const std::string& path) {
    if (unlink(path.c_str()) == 0 || link_info(path).value_or(FileInfo{}).kind != FileKind::directory) return;
    const auto names = list_directory(path).value_or(Strings{});
    const std::lock_guard lock(mutex);
    directories.push_back(path);
    for (const auto& name : names) below.push_back(join_path(path, name));
  });
  if (!below.empty()) remove_level(below);
  for_each_path(directories, [](const std::string& directory) { rmdir(directory.c_str()); });
}

}  // namespace

void remove_subdirectories_quickly(const std::string& directory) {
  Strings paths;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    if (is_directory(join_path(directory, name))) paths.push_back(join_path(directory, name));
  }
  remove_level(paths);
}

}  // namespace wheelmill::agent
