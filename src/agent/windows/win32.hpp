// The Windows API, with handles that close themselves, UTF-8 text and errors as values.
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

// Empty for both of the values with which Windows says that there is none.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
// A path of either spelling, in the form that may be longer than 260 characters.
std::wstring long_path(const std::string& path);

// "cannot ACTION SUBJECT: " and the text of the last error.
Failure fail_last(std::string_view action, const std::string& subject);

bool is_wine();

}  // namespace wheelmill::win32
