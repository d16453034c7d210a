#include "agent/isolation/root_tree.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "agent/isolation/toolchains.hpp"
#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// A directory with more entries, or a larger file, is mounted read-only instead of being rebuilt or copied.
constexpr size_t max_entries = 400;
constexpr uint64_t max_copy_size = uint64_t{1} << 20;

// Mounts deep in /var hold the data of containers and services. They are hidden, like other data disks.
bool is_data_mount(const std::string& point) {
  return is_within(point, "/var") && std::ranges::count(point, '/') > 2;
}

}  // namespace

RootTree::RootTree(std::string directory, std::string skeleton, bool user_namespace)
    : directory_(std::move(directory)),
      root_(directory_ + "/root"),
      skeleton_(std::move(skeleton)),
      user_namespace_(user_namespace),
      machine_mounts_(os::mount_points()) {}

// Returns where `path` is on the machine, and creates its parent directories. Fails if a parent is a symbolic
// link that leads out to the machine's own files.
Result<std::string> RootTree::locate(const std::string& path) const {
  const auto directory = normal_path(root_ + parent_path(path));
  auto existing = directory;
  while (!link_info(existing)) existing = parent_path(existing);
  if (!is_within(TRY(real_path(existing)), directory_)) {
    return fail("cannot put {} in the sandbox: one of its parent directories is a symbolic link", path);
  }
  TRY(make_directories(directory, 0755));
  return root_ + path;
}

// The name depends only on `path`, so that a reopened job finds its earlier changes.
std::string RootTree::piece_directory(std::string_view kind, const std::string& path) const {
  return fmt::format("{}/{}/{:x}", directory_, kind, std::hash<std::string>()(path));
}

// Returns only the outermost mounts below `path`. Nested mounts are handled when their parent is shown.
Strings RootTree::mounts_below(const std::string& path) const {
  Strings below;
  for (const auto& point : machine_mounts_) {
    const bool nested =
        std::ranges::any_of(below, [&](const auto& other) { return is_within(point, other); });
    if (point != path && is_within(point, path) && !nested) below.push_back(point);
  }
  return below;
}

// Falls back to tmpfs if the disk cannot store an overlay's changes. NFS cannot, and neither can a
// container's own overlay. Returns whether the fallback was made now.
bool RootTree::move_layers_to_memory() {
  const auto layers = directory_ + "/layers";
  const auto trial = layers + "/trial";
  if (std::exchange(layers_tried_, true) || !make_directories(trial + "/lower") ||
      os::mount_overlay({trial + "/lower"}, trial, trial + "/lower", user_namespace_) ||
      !os::mount_memory(layers)) {
    return false;
  }
  notes_.emplace_back(
      "changes to system directories are held in memory, because the cache directory's file system does not "
      "support overlays");
  return true;
}

Result<> RootTree::overlay(const std::string& path) {
  const auto target = TRY(locate(path));
  TRY(make_directories(target));
  Strings lower{path};
  if (!skeleton_.empty() && is_directory(skeleton_ + path)) lower.insert(lower.begin(), skeleton_ + path);
  const auto scratch = piece_directory("layers", path);
  // A reopened job still has the old work directory, and the kernel refuses to reuse it for a volatile
  // overlay.
  TRY(remove_tree(scratch + "/work"));
  const auto mounted = os::mount_overlay(lower, scratch, target, user_namespace_);
  return !mounted && move_layers_to_memory() ? overlay(path) : mounted;
}

Result<> RootTree::show(const std::string& path) {
  const auto info = file_info(path);
  if (!info) return {};
  if (info->kind == FileKind::file) {
    const auto contents = info->size <= max_copy_size ? read_file(path) : Result<std::string>(fail("large"));
    return contents ? put_file(path, *contents, info->mode) : bind(path, path, false);
  }
  if (info->kind != FileKind::directory) return {};  // Never expose a socket or a device.

  const auto overlaid = overlay(path);
  const auto below = mounts_below(path);
  if (overlaid) {
    // An overlay hides the mounts below it, such as a GPU driver, so show those separately.
    for (const auto& point : below) {
      if (!is_data_mount(point)) TRY(show(point));
    }
    return {};
  }
  // In a user namespace, a directory that contains mounts cannot be overlaid. Show each entry separately.
  const auto names = list_directory(path);
  if (!names) return {};
  if (!below.empty() && names->size() <= max_entries) return show_piecewise(path);
  notes_.push_back(fmt::format("{} is read-only in the sandbox: {}", path, overlaid.error().message));
  return bind(path, path, false);
}

Result<> RootTree::show_piecewise(const std::string& path) {
  for (const auto& name : TRY(list_directory(path))) {
    const auto piece = join_path(path, name);
    if (const auto target = read_link(piece)) {
      TRY(put_link(piece, *target));
    } else if (!is_data_mount(piece) || !std::ranges::binary_search(machine_mounts_, piece)) {
      TRY(show(piece));
    }
  }
  return {};
}

Result<> RootTree::bind(const std::string& source, const std::string& path, bool writable) {
  const auto target = TRY(locate(path));
  if (const auto info = link_info(target); info && info->kind == FileKind::link) TRY(remove_tree(target));
  if (!link_info(target)) TRY(is_directory(source) ? make_directories(target) : write_file(target, ""));
  return os::mount_bind(source, target, writable);
}

Result<> RootTree::cover(const std::string& path, uint32_t mode) {
  const auto target = TRY(locate(path));
  const bool taken = in_system_directory(path) && link_info(target);
  const auto empty = taken ? piece_directory("covers", path) : target;
  TRY(make_directories(empty));
  chmod(empty.c_str(), mode);
  return taken ? bind(empty, path, true) : Result<>();
}

Result<> RootTree::cover_with_memory(const std::string& path) {
  const auto target = TRY(locate(path));
  TRY(make_directories(target));
  return os::mount_memory(target);
}

Result<> RootTree::put_file(const std::string& path, std::string_view contents, uint32_t mode) {
  const auto target = TRY(locate(path));
  return write_file_atomically(target, contents, mode);
}

bool RootTree::has_file(const std::string& path) const {
  return link_info(root_ + path).value_or(FileInfo{}).kind == FileKind::file &&
         is_within(real_path(root_ + path).value_or(""), root_);
}

Result<> RootTree::replace_file(const std::string& path, std::string_view contents) {
  const uint32_t mode = link_info(root_ + path).value_or(FileInfo{}).mode;
  if (put_file(path, contents, mode)) return {};
  const auto copy = piece_directory("replaced", path);
  TRY(make_directories(parent_path(copy)));
  TRY(write_file_atomically(copy, contents, mode));
  return bind(copy, path, false);
}

Result<> RootTree::put_link(const std::string& path, const std::string& target) {
  const auto link = TRY(locate(path));
  unlink(link.c_str());
  return make_link(target, link);
}

}  // namespace wheelmill::agent
