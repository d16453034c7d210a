// Adapts the Windows API to this project's conventions: handles that close themselves, UTF-8 text, and errors
// as values.
#pragma once

// clang-format off: winsock2.h must come first.
#include <winsock2.h>
#include <windows.h>
// clang-format on

#include <io.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::win32 {

struct Close {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Close>;

// Windows uses both null and INVALID_HANDLE_VALUE for "no handle". Both give an empty Handle.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

// NOLINTNEXTLINE(performance-no-int-to-ptr): the C library keeps handles as numbers.
inline HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
inline constexpr size_t longest_path = 32'768;

// Opens a file or a directory only to read its attributes.
Handle open_for_attributes(const std::string& path, DWORD flags = 0);
Handle open_null_device();
// A file time counts in steps of 100 ns from 1601.
inline constexpr int64_t unix_epoch_ticks = 116'444'736'000'000'000;

inline int64_t unix_nanoseconds(int64_t file_time) {
  return (std::max<int64_t>(file_time - unix_epoch_ticks, 0)) * 100;
}

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
// Converts "/C:/a" or "C:\a" to the extended form, which may be longer than 260 characters.
std::wstring long_path(const std::string& path);

// Returns the error "cannot ACTION SUBJECT: " followed by the message for GetLastError().
Failure fail_last(std::string_view action, const std::string& subject);

bool is_wine();

}  // namespace wheelmill::win32
