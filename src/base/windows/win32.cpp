#include "base/windows/win32.hpp"

#include <array>
#include <cerrno>

#include "base/windows_text.hpp"

namespace wheelmill::win32 {

std::wstring wide(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring units(text.size(), L'\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `size` is passed too.
  units.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, units.data(), size));
  return units;
}

std::string narrow(std::wstring_view text) {
  const int size = static_cast<int>(text.size());
  std::string bytes(3 * text.size(), '\0');
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `size` is passed too.
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, bytes.data(), 3 * size, nullptr, nullptr));
  return bytes;
}

std::wstring long_path(const std::string& path) {
  const auto given = wide(to_windows_path(path));
  std::wstring whole(GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  whole.resize(GetFullPathNameW(given.c_str(), whole.size(), whole.data(), nullptr));
  return whole.size() > 1 && whole[1] == L':' ? LR"(\\?\)" + whole : whole;
}

Handle open_for_attributes(const std::string& path, DWORD flags) {
  return own(CreateFileW(long_path(path).c_str(), FILE_READ_ATTRIBUTES, share_all, nullptr, OPEN_EXISTING,
                         FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr));
}

Handle open_null_device() {
  return own(CreateFileW(L"NUL", GENERIC_READ, share_all, nullptr, OPEN_EXISTING, 0, nullptr));
}

Failure fail_last(std::string_view action, const std::string& subject) {
  const DWORD code = GetLastError();
  std::array<wchar_t, 512> text{};
  const DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code,
                                    0, text.data(), text.size(), nullptr);
  const auto cause = size > 0 ? narrow({text.data(), size}) : fmt::format("error {}", code);
  const bool is_missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
  return Failure({.message = fmt::format("cannot {} {}: {}", action, to_windows_path(subject), trim(cause)),
                  .system_code = is_missing                ? ENOENT
                                 : code == ERROR_DISK_FULL ? ENOSPC
                                                           : EIO});
}

bool is_wine() { return GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr; }

}  // namespace wheelmill::win32
