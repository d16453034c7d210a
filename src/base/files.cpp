// The functions of files.hpp that are the same on every system.
#include "base/files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <random>

namespace wheelmill {
namespace {

Result<> write_with(const std::string& path, std::string_view data, int flags, uint32_t mode) {
  const Fd file = TRY(open_file(path, O_WRONLY | O_CREAT | flags, mode));
  return write_all(file.get(), data, path);
}

}  // namespace

std::string join_path(std::string_view directory, std::string_view path) {
  if (directory.empty() || path.starts_with('/')) return std::string(path);
  if (path.empty()) return std::string(directory);
  return fmt::format("{}{}{}", directory, directory.ends_with('/') ? "" : "/", path);
}

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  Strings parts;
  for (const auto part : split(path, '/')) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (part != ".." || !absolute) {
      parts.emplace_back(part);
    }
  }
  if (absolute) return "/" + join(parts, "/");
  return parts.empty() ? "." : join(parts, "/");
}

std::string parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

bool has_yaml_extension(std::string_view path) { return path.ends_with(".yml") || path.ends_with(".yaml"); }

bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || directory == "/" || path[directory.size()] == '/');
}

bool is_file(const std::string& path) {
  const auto info = file_info(path);
  return info && info->kind == FileKind::file;
}

bool is_directory(const std::string& path) {
  const auto info = file_info(path);
  return info && info->kind == FileKind::directory;
}

Result<std::string> read_file(const std::string& path) {
  const Fd file = TRY(open_file(path, O_RDONLY));
  return read_all(file.get(), path);
}

Result<> write_file(const std::string& path, std::string_view data, uint32_t mode) {
  return write_with(path, data, O_TRUNC, mode);
}

Result<> write_file_atomically(const std::string& path, std::string_view data, uint32_t mode) {
  const auto temporary = fmt::format("{}.{}.tmp", path, random_name());
  auto written = write_with(temporary, data, O_EXCL, mode);
  if (written) written = rename_path(temporary, path);
  if (!written) best_effort(remove_tree(temporary));
  return written;
}

Result<> append_to_file(const std::string& path, std::string_view data) {
  return write_with(path, data, O_APPEND, 0666);
}

std::string random_name(size_t length) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
#ifdef _WIN32
  std::random_device device;
#else
  std::random_device device("/dev/urandom");
#endif
  std::string name(length, ' ');
  for (char& c : name) c = alphabet[device() % alphabet.size()];
  return name;
}

}  // namespace wheelmill
