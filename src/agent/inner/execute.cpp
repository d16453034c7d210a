#include "agent/inner/execute.hpp"

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

constexpr uint64_t max_taken_file_size = uint64_t{32} << 20;

Result<std::string> take_file(const std::string& path) {
  const auto info = file_info(path);
  if (!info || info->kind != FileKind::file) return "";
  if (info->size > max_taken_file_size) {
    return fail("{} is too large: its size is {}, and the limit is {}", path, format_size(info->size),
                format_size(max_taken_file_size));
  }
  auto contents = info->size == 0 ? "" : read_file(path);
  best_effort(remove_tree(path));
  return contents;
}

}  // namespace

Result<Exit> execute(const Execute& request, Channel& channel) {
  for (const auto& [path, contents] : request.write_before) {
    if (write_file(path, contents)) continue;
    TRY(make_directories(parent_path(path)));
    TRY(write_file(path, contents));
  }
  Exit exit{TRY(run_program(request, channel))};
  for (const auto& path : request.take_after) exit.taken.push_back(TRY(take_file(path)));
  return exit;
}

}  // namespace wheelmill::agent
