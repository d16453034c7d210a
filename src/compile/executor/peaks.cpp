#include "compile/executor/peaks.hpp"

#include <algorithm>
#include <tuple>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

std::string file_peak_key(const Task& task) {
  return Hasher()
      .add_all({"peak 1", task.tool(), std::to_string(task.threads), task.source, task.architecture})
      .digest();
}

std::string directory_peak_key(const Task& task) {
  return Hasher()
      .add_all({"folder's peak 1", task.tool(), std::to_string(task.threads), parent_path(task.source)})
      .digest();
}

std::string duration_key(const Task& task) {
  return Hasher().add_all({"duration 1", task.tool(), task.source, task.architecture}).digest();
}

}  // namespace

uint64_t expected_peak(LocalStorage& storage, const Task& task) {
  if (const auto peak = load<uint64_t>(storage, Section::notes, file_peak_key(task)))
    return *peak + *peak / 10;
  if (const auto peak = load<uint64_t>(storage, Section::notes, directory_peak_key(task)))
    return *peak + *peak / 4;
  return task.default_bytes * task.threads;
}

bool has_own_peak(LocalStorage& storage, const Task& task) {
  return load<uint64_t>(storage, Section::notes, file_peak_key(task)).has_value();
}

void record_peak(LocalStorage& storage, const Task& task, uint64_t bytes) {
  std::ignore = store(storage, Section::notes, file_peak_key(task), bytes);
  // The directory's peak shrinks by 2% each time, because it may come from another project that has a
  // directory of the same name.
  const auto key = directory_peak_key(task);
  const auto largest = load<uint64_t>(storage, Section::notes, key).value_or(0);
  std::ignore = store(storage, Section::notes, key, std::max(bytes, largest - largest / 50));
}

std::optional<uint64_t> last_duration(LocalStorage& storage, const Task& task) {
  return load<uint64_t>(storage, Section::notes, duration_key(task));
}

void record_duration(LocalStorage& storage, const Task& task, uint64_t milliseconds) {
  std::ignore = store(storage, Section::notes, duration_key(task), milliseconds);
}

}  // namespace wheelmill::compile
