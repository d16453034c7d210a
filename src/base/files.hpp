// Files and directories. Paths are strings, and nothing here throws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill {

// `path` under `directory`, or `path` itself when it is absolute.
std::string join_path(std::string_view directory, std::string_view path);
// Resolves "." and ".." in the text alone, and drops doubled and final slashes.
std::string normal_path(std::string_view path);
std::string parent_path(std::string_view path);
std::string file_name(std::string_view path);
// Whether `path` is `directory` or lies under it. Both are normal paths.
bool is_within(std::string_view path, std::string_view directory);
bool has_yaml_extension(std::string_view path);

// Whether one name fits a pattern of `*`, `?` and `[a-z]`, in the case that this system's names go by.
bool matches_name(const std::string& pattern, const std::string& name);

enum class FileKind { file, directory, link, other };

struct FileInfo {
  FileKind kind = FileKind::other;
  uint64_t size = 0;
  uint32_t mode = 0;  // Permission bits.
  uint32_t owner = 0;
  int64_t modified_ns = 0;
};

// Follows links.
std::optional<FileInfo> file_info(const std::string& path);
// Describes a link itself.
std::optional<FileInfo> link_info(const std::string& path);
bool is_file(const std::string& path);
bool is_directory(const std::string& path);

Result<std::string> current_directory();
Result<std::string> real_path(const std::string& path);
Result<std::string> read_link(const std::string& path);
// The names in a directory, sorted.
Result<Strings> list_directory(const std::string& path);

// `flags` are open(2)'s.
Result<Fd> open_file(const std::string& path, int flags, uint32_t mode = 0666);
Result<std::string> read_file(const std::string& path);
Result<> write_file(const std::string& path, std::string_view data, uint32_t mode = 0666);
// A reader sees the old file or the whole new one.
Result<> write_file_atomically(const std::string& path, std::string_view data, uint32_t mode = 0666);
// One write to the end, so that the records of several processes do not mix.
Result<> append_to_file(const std::string& path, std::string_view data);
// Copies a small file, and its modification time.
Result<> copy_file_with_time(const std::string& from, const std::string& to);
Result<> rename_path(const std::string& from, const std::string& to);
Result<> make_link(const std::string& target, const std::string& path);
// With its parents; a directory that exists is fine.
Result<> make_directories(const std::string& path, uint32_t mode = 0777);
// Removes a file, link or directory, read-only parts too. Follows no link; a missing path is fine.
Result<> remove_tree(const std::string& path);

// Letters and digits that no other call returns.
std::string random_name(size_t length = 12);

// A new private directory that is removed with this object.
class TemporaryDirectory {
 public:
  // Under `parent`, or by default under TMPDIR or /tmp.
  static Result<TemporaryDirectory> create(const std::string& parent = {});
  TemporaryDirectory(TemporaryDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TemporaryDirectory& operator=(TemporaryDirectory&&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

 private:
  explicit TemporaryDirectory(std::string path) : path_(std::move(path)) {}
  std::string path_;
};

}  // namespace wheelmill
