#include "check/repository.hpp"

#include "base/files.hpp"
#include "check/outline.hpp"

namespace wheelmill::check {
namespace {

// The loader enforces GitHub's size limit. This larger limit only avoids reading a huge file that was named
// by mistake.
constexpr uint64_t max_source_bytes = uint64_t{16} << 20;

struct OutlinedWorkflow {
  workflow::LoadedWorkflow loaded;
  Outline outline = outline_of(loaded);
};

}  // namespace

bool is_local(const workflow::Uses& uses) {
  return uses.kind == workflow::UsesKind::local || uses.kind == workflow::UsesKind::same_repository;
}

Result<std::string> read_source(const std::string& path) {
  if (const auto info = file_info(path); info && info->size > max_source_bytes) {
    return fail("{} is {}, which is too large for a workflow", path, format_size(info->size));
  }
  return read_file(path);
}

const Outline* Repository::workflow(const workflow::Uses& uses) {
  if (root_.empty() || !is_local(uses)) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = workflows_.try_emplace(uses.path);
  if (const auto path = join_path(root_, uses.path); is_new && is_file(path)) {
    if (const auto bytes = read_source(path)) {
      const std::shared_ptr<OutlinedWorkflow> whole(
          new OutlinedWorkflow{workflow::load_workflow(uses.path, *bytes)});
      entry->second = {whole, &whole->outline};
    }
  }
  return entry->second.get();
}

const Outline* Repository::action(const workflow::Uses& uses) {
  if (root_.empty() || !is_local(uses)) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = actions_.try_emplace(uses.path);
  for (const auto* name : {"action.yml", "action.yaml"}) {
    if (!is_new || entry->second) break;
    const auto file = uses.path.empty() ? name : join_path(uses.path, name);
    const auto path = join_path(root_, file);
    if (!is_file(path)) continue;
    if (const auto bytes = read_source(path)) {
      const auto whole = std::make_shared<OutlinedAction>(file, *bytes, parent_path(path));
      entry->second = {whole, &whole->outline};
    }
  }
  return entry->second.get();
}

}  // namespace wheelmill::check
