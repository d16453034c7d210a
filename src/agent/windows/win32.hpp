// Adapts the Windows API to this project's conventions: handles that close themselves, UTF-8 text, and errors
// as values.
#pragma once

// clang-format off: winsock2.h must come first.
#include <winsock2.h>
#include <windows.h>
// clang-format on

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

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
// Converts "/C:/a" or "C:\a" to the extended form, which may be longer than 260 characters.
std::wstring long_path(const std::string& path);

// Returns the error "cannot ACTION SUBJECT: " followed by the message for GetLastError().
Failure fail_last(std::string_view action, const std::string& subject);

bool is_wine();

}  // namespace wheelmill::win32
