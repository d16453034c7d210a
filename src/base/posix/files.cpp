// The functions of files.hpp that use POSIX system calls.
#include "base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/os.hpp"

namespace wheelmill {
namespace {

FileInfo describe(const struct stat& status) {
  const auto kind = S_ISREG(status.st_mode)   ? FileKind::file
                    : S_ISDIR(status.st_mode) ? FileKind::directory
                    : S_ISLNK(status.st_mode) ? FileKind::link
                                              : FileKind::other;
  const auto modified = os::times_of(status).modified;
  return {kind, static_cast<uint64_t>(status.st_size), status.st_mode & 07777U, status.st_uid,
          modified.tv_sec * 1'000'000'000 + modified.tv_nsec};
}

}  // namespace

std::optional<FileInfo> file_info(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return describe(status);
}

std::optional<FileInfo> link_info(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return describe(status);
}

Result<std::string> current_directory() {
  std::array<char, PATH_MAX> buffer;
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return fail_errno("find", "the current directory");
  return std::string(buffer.data());
}

Result<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  if (realpath(path.c_str(), buffer.data()) == nullptr) return fail_errno("find", path);
  return std::string(buffer.data());
}

Result<std::string> read_link(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = readlink(path.c_str(), buffer.data(), buffer.size());
  if (size < 0) return fail_errno("read the link", path);
  return std::string(buffer.data(), size);
}

Result<Strings> list_directory(const std::string& path) {
  const auto close = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> directory(opendir(path.c_str()), close);
  if (!directory) return fail_errno("list", path);
  Strings names;
  while (const dirent* entry = readdir(directory.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Result<Pipe> make_pipe() {
  Pipe ends = os::open_pipe();
  if (!ends.read) return fail_errno("make", "a pipe");
  return ends;
}

bool matches_name(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

Result<Fd> open_file(const std::string& path, int flags, uint32_t mode) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) return fail_errno((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path);
  return file;
}

Result<> copy_file_with_time(const std::string& from, const std::string& to) {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) return fail_errno("read", from);
  TRY(write_file(to, TRY(read_file(from))));
  const std::array times{os::times_of(status).accessed, os::times_of(status).modified};
  if (utimensat(AT_FDCWD, to.c_str(), times.data(), 0) != 0) return fail_errno("set the time of", to);
  return {};
}

Result<> set_modified_time(const std::string& path, int64_t nanoseconds) {
  constexpr int64_t second = 1'000'000'000;
  const int64_t fraction = (nanoseconds % second + second) % second;
  const std::array times{timespec{0, UTIME_OMIT}, timespec{(nanoseconds - fraction) / second, fraction}};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0) return fail_errno("set the time of", path);
  return {};
}

Result<> rename_path(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return fail_errno("make", to);
  return {};
}

Result<> make_link(const std::string& target, const std::string& path) {
  if (symlink(target.c_str(), path.c_str()) != 0) return fail_errno("make the link", path);
  return {};
}

Result<> make_directories(const std::string& path, uint32_t mode) {
  if (mkdir(path.c_str(), mode) == 0) return {};
  if (errno == ENOENT && parent_path(path) != path) {
    TRY(make_directories(parent_path(path)));
    if (mkdir(path.c_str(), mode) == 0) return {};
  }
  const int cause = errno;
  if (is_directory(path)) return {};
  return fail_system(cause, "make the directory", path);
}

Result<> remove_tree(const std::string& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT) return {};
  const int cause = errno;
  const auto info = link_info(path);
  if (!info || info->kind != FileKind::directory) return fail_system(cause, "remove", path);
  if (rmdir(path.c_str()) == 0) return {};
  if ((info->mode & 0700) != 0700) chmod(path.c_str(), 0700);
  for (const auto& name : TRY(list_directory(path))) TRY(remove_tree(join_path(path, name)));
  if (rmdir(path.c_str()) != 0 && errno != ENOENT) return fail_errno("remove", path);
  return {};
}

Result<TemporaryDirectory> TemporaryDirectory::create(const std::string& parent) {
  const char* configured = std::getenv("TMPDIR");
  const std::string fallback = configured != nullptr && is_directory(configured) ? configured : "/tmp";
  auto path = join_path(parent.empty() ? fallback : parent, "wheelmill-" + random_name());
  if (mkdir(path.c_str(), 0700) != 0) return fail_errno("make the directory", path);
  return TemporaryDirectory(std::move(path));
}

TemporaryDirectory::~TemporaryDirectory() {
  if (!path_.empty()) best_effort(remove_tree(path_));
}

}  // namespace wheelmill
