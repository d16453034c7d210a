#include "compile/admission/peaks.hpp"

#include <algorithm>

#include "compile/hasher.hpp"
#include "compile/storage/cache.hpp"

namespace wheelmill::compile {
namespace {

std::string own_peak_key(const std::string& source, const Task& task) {
  return Hasher()
      .add_all({"peak 1", task.tool, std::to_string(task.threads), source, task.architecture})
      .digest();
}

std::string directory_peak_key(const std::string& source, const Task& task) {
  return Hasher()
      .add_all({"folder's peak 1", task.tool, std::to_string(task.threads), parent_path(source)})
      .digest();
}

}  // namespace

uint64_t expected_peak(const std::string& objects, const std::string& source, const Task& task) {
  if (!objects.empty()) {
    if (const auto own = load<uint64_t>(objects, Shelf::notes, own_peak_key(source, task)))
      return *own + *own / 10;
    if (const auto near = load<uint64_t>(objects, Shelf::notes, directory_peak_key(source, task)))
      return *near + *near / 4;
  }
  return task.first_guess * task.threads;
}

void learn_peak(const std::string& objects, const std::string& source, const Task& task, uint64_t bytes) {
  if (objects.empty()) return;
  best_effort(store(objects, Shelf::notes, own_peak_key(source, task), bytes));
  // It fades, since another project may have a directory of this name.
  const auto key = directory_peak_key(source, task);
  const auto largest = load<uint64_t>(objects, Shelf::notes, key).value_or(0);
  best_effort(store(objects, Shelf::notes, key, std::max(bytes, largest - largest / 50)));
}

}  // namespace wheelmill::compile
