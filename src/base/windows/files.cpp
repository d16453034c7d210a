// Implements the part of base/files.hpp that the Windows programs use, with the Windows API. File modes are
// ignored.
#include "base/files.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>

#include "base/windows/win32.hpp"
#include "base/windows_text.hpp"

namespace wheelmill {
namespace {

using win32::fail_last;
using win32::long_path;
using win32::open_for_attributes;
using win32::share_all;

std::optional<FileInfo> describe(const std::string& path, DWORD flags) {
  const auto file = open_for_attributes(path, flags);
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!file || GetFileInformationByHandle(file.get(), &facts) == 0) return std::nullopt;
  const bool is_link = flags != 0 && (facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
  const bool is_directory = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return FileInfo{
      is_link        ? FileKind::link
      : is_directory ? FileKind::directory
                     : FileKind::file,
      uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow, 0, 0,
      win32::unix_nanoseconds(static_cast<int64_t>(uint64_t{facts.ftLastWriteTime.dwHighDateTime} << 32 |
                                                   facts.ftLastWriteTime.dwLowDateTime))};
}

}  // namespace

bool matches_name(const std::string& pattern, const std::string& name) {
  return matches_name_in_any_case(pattern, name);
}

std::optional<FileInfo> file_info(const std::string& path) { return describe(path, 0); }

std::optional<FileInfo> link_info(const std::string& path) {
  return describe(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

Result<> set_modified_time(const std::string& path, int64_t nanoseconds) {
  const auto ticks = static_cast<uint64_t>(nanoseconds / 100 + win32::unix_epoch_ticks);
  const FILETIME time{static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32)};
  const Fd file = TRY(open_file(path, O_WRONLY));
  if (SetFileTime(win32::handle_of(file.get()), nullptr, nullptr, &time) == 0)
    return fail_last("set the time of", path);
  return {};
}

Result<std::string> real_path(const std::string& path) {
  const auto file = open_for_attributes(path);
  std::wstring name(file ? GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0) + 1 : 0, L'\0');
  if (file) name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), name.size(), 0));
  if (!name.starts_with(LR"(\\?\)")) return fail_last("find", path);
  return from_windows_paths(win32::narrow(name.substr(4)));
}

Result<Strings> list_directory(const std::string& path) {
  WIN32_FIND_DATAW entry{};
  auto* search = FindFirstFileW(long_path(join_path(path, "*")).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return fail_last("list", path);
  Strings names;
  do {
    auto name = win32::narrow(entry.cFileName);
    if (name != "." && name != "..") names.push_back(std::move(name));
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
  std::ranges::sort(names);
  return names;
}

Result<Fd> open_file(const std::string& path, int flags, uint32_t /*mode*/) {
  const auto has = [&](int flag) { return (flags & flag) != 0; };
  // With only the right to append, each write goes to the end as a whole.
  const DWORD access = has(O_APPEND)   ? FILE_APPEND_DATA | SYNCHRONIZE
                       : has(O_RDWR)   ? GENERIC_READ | GENERIC_WRITE
                       : has(O_WRONLY) ? GENERIC_WRITE
                                       : GENERIC_READ;
  const DWORD creation = !has(O_CREAT) ? OPEN_EXISTING : has(O_EXCL) ? CREATE_NEW : OPEN_ALWAYS;
  auto file =
      win32::own(CreateFileW(long_path(path).c_str(), access, share_all, nullptr, creation, 0, nullptr));
  // Truncate separately, because CREATE_ALWAYS fails on a hidden file.
  if (!file || (has(O_TRUNC) && SetEndOfFile(file.get()) == 0))
    return fail_last(access == GENERIC_READ ? "read" : "write", path);
  return Fd(_open_osfhandle(reinterpret_cast<intptr_t>(file.release()), O_BINARY));
}

Result<> rename_path(const std::string& from, const std::string& to) {
  if (MoveFileExW(long_path(from).c_str(), long_path(to).c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
    return fail_last("make", to);
  return {};
}

Result<> make_directories(const std::string& path, uint32_t mode) {
  if (is_directory(path)) return {};
  if (parent_path(path) != path) TRY(make_directories(parent_path(path), mode));
  if (CreateDirectoryW(long_path(path).c_str(), nullptr) != 0) return {};
  auto failure = fail_last("make the directory", path);
  if (is_directory(path)) return {};
  return failure;
}

Result<> remove_tree(const std::string& path) {
  const auto name = long_path(path);
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return {};
  const auto is = [&](DWORD attribute) { return (attributes & attribute) != 0; };
  // Windows refuses to delete read-only files, such as git's objects.
  if (is(FILE_ATTRIBUTE_READONLY)) SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
  if (is(FILE_ATTRIBUTE_DIRECTORY) && !is(FILE_ATTRIBUTE_REPARSE_POINT)) {
    for (const auto& child : TRY(list_directory(path))) TRY(remove_tree(join_path(path, child)));
  }
  if ((is(FILE_ATTRIBUTE_DIRECTORY) ? RemoveDirectoryW : DeleteFileW)(name.c_str()) == 0)
    return fail_last("remove", path);
  return {};
}

}  // namespace wheelmill
