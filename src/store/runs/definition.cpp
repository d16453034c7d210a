#include "store/runs/definition.hpp"

#include "base/files.hpp"

namespace wheelmill::store {

void Definition::restore(StringMap files) {
  const std::lock_guard lock(mutex_);
  files_ = std::move(files);
  restored_ = true;
}

bool Definition::has(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  return files_.contains(path) || (!restored_ && link_info(path));
}

Result<std::string> Definition::read(const std::string& path) {
  // The workflow reader applies GitHub's limit. This limit only avoids reading a huge file that was named by
  // mistake.
  constexpr uint64_t largest = uint64_t{16} << 20;
  const std::lock_guard lock(mutex_);
  if (const auto found = files_.find(path); found != files_.end()) return found->second;
  if (restored_) return fail("{} was not part of the first run", path);
  if (const auto info = file_info(path); info && info->size > largest) {
    return fail("{} is {}, which is too large for a workflow, settings or a payload", path,
                format_size(info->size));
  }
  auto text = TRY(read_file(path));
  files_.emplace(path, text);
  return text;
}

StringMap Definition::files() const {
  const std::lock_guard lock(mutex_);
  return files_;
}

}  // namespace wheelmill::store
