// Operations on paths, files and directories.
//
// Unlike std::filesystem, these functions take plain strings, never throw, and give errors that name the
// path.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace wheelmill {

// Appends `path` to `directory`. An absolute `path` is returned unchanged.
std::string join_path(std::string_view directory, std::string_view path);
// Resolves "." and ".." without looking at the file system, and removes repeated and trailing slashes.
std::string normal_path(std::string_view path);
std::string parent_path(std::string_view path);
std::string file_name(std::string_view path);
// Whether `path` is `directory` or is inside it. Both must be normalized, as by `normal_path`.
bool is_within(std::string_view path, std::string_view directory);
bool has_yaml_extension(std::string_view path);

// Whether a file name matches a pattern with `*`, `?` and `[a-z]`. Case is ignored only on Windows.
bool matches_name(const std::string& pattern, const std::string& name);

enum class FileKind { file, directory, link, other };

struct FileInfo {
  FileKind kind = FileKind::other;
  uint64_t size = 0;
  uint32_t mode = 0;  // Permission bits.
  uint32_t owner = 0;
  int64_t modified_ns = 0;
};

// Follows symbolic links.
std::optional<FileInfo> file_info(const std::string& path);
// Does not follow a symbolic link, but describes the link itself.
std::optional<FileInfo> link_info(const std::string& path);
bool is_file(const std::string& path);
bool is_directory(const std::string& path);

Result<std::string> current_directory();
Result<std::string> real_path(const std::string& path);
Result<std::string> read_link(const std::string& path);
// The names in a directory, sorted.
Result<Strings> list_directory(const std::string& path);

// `flags` are the same as for open(2).
Result<Fd> open_file(const std::string& path, int flags, uint32_t mode = 0666);
Result<std::string> read_file(const std::string& path);
Result<> write_file(const std::string& path, std::string_view data, uint32_t mode = 0666);
// A reader sees either the old file or the complete new one.
Result<> write_file_atomically(const std::string& path, std::string_view data, uint32_t mode = 0666);
// Appends with a single write, so that records from several processes do not interleave.
Result<> append_to_file(const std::string& path, std::string_view data);
// Copies a small file, and its modification time.
Result<> copy_file_with_time(const std::string& from, const std::string& to);
Result<> set_modified_time(const std::string& path, int64_t nanoseconds);
Result<> rename_path(const std::string& from, const std::string& to);
Result<> make_link(const std::string& target, const std::string& path);
// Also creates missing parents. It is not an error if the directory exists.
Result<> make_directories(const std::string& path, uint32_t mode = 0777);
// Removes a file, link or directory tree, including read-only parts. Does not follow links. It is not an
// error if the path does not exist.
Result<> remove_tree(const std::string& path);

// Returns random letters and digits, for use as a unique name.
std::string random_name(size_t length = 12);

// A new directory that only this user can access. The destructor removes it.
class TemporaryDirectory {
 public:
  // Creates the directory in `parent`, or by default in TMPDIR or /tmp.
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
