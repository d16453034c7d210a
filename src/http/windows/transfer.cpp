// Implements `transfer` with WinHTTP, as far as the remote stores need it: a body in memory, and no
// redirects. The system's certificates and proxy settings apply.
#include "http/transfer.hpp"

#include "base/windows/win32.hpp"
// clang-format off: winhttp.h needs windows.h.
#include <winhttp.h>
// clang-format on

namespace wheelmill::http {
namespace {

using InternetHandle = std::unique_ptr<void, decltype(&WinHttpCloseHandle)>;

constexpr size_t largest_answer = size_t{256} << 20;
constexpr DWORD piece_size = 256 << 10;

Result<Answer> broken_transfer(const std::string& url) {
  const DWORD code = GetLastError();
  if (code == ERROR_WINHTTP_SECURE_FAILURE)
    return fail("cannot reach {}: Windows does not trust its certificate", origin_of(url));
  return Answer{.body = fmt::format("the connection failed with WinHTTP's error {}", code),
                .timed_out = code == ERROR_WINHTTP_TIMEOUT};
}

Answer read_head(HINTERNET request) {
  DWORD size = 0;
  WinHttpQueryHeaders(request, WINHTTP_QUERY_RAW_HEADERS_CRLF, nullptr, nullptr, &size, nullptr);
  std::wstring head(size / sizeof(wchar_t) + 1, L'\0');
  WinHttpQueryHeaders(request, WINHTTP_QUERY_RAW_HEADERS_CRLF, nullptr, head.data(), &size, nullptr);
  const auto text = win32::narrow(std::wstring_view(head).substr(0, head.find(L'\0')));
  Answer answer;
  for (const auto line : split_lines(text)) take_header_line(line, answer);
  return answer;
}

}  // namespace

Result<Answer> transfer(const Transfer& request) {
  const auto url = win32::wide(request.url);
  constexpr auto any_length = static_cast<DWORD>(-1);
  URL_COMPONENTS parts{
      .dwStructSize = sizeof parts, .dwHostNameLength = any_length, .dwUrlPathLength = any_length};
  if (WinHttpCrackUrl(url.c_str(), 0, 0, &parts) == 0)
    return fail("cannot reach {}: the URL is invalid", origin_of(request.url));
  const bool is_secure = parts.nScheme == INTERNET_SCHEME_HTTPS;

  // Plain HTTP bypasses any proxy, because the proxy would see the token.
  const InternetHandle session(
      WinHttpOpen(L"wheelmill", is_secure ? WINHTTP_ACCESS_TYPE_DEFAULT_PROXY : WINHTTP_ACCESS_TYPE_NO_PROXY,
                  nullptr, nullptr, 0),
      WinHttpCloseHandle);
  const auto connect_ms = static_cast<int>(request.limits.connect_seconds * 1000);
  const auto silence_ms = static_cast<int>(request.limits.slow_seconds * 1000);
  WinHttpSetTimeouts(session.get(), connect_ms, connect_ms, silence_ms, silence_ms);
  const std::wstring host(parts.lpszHostName, parts.dwHostNameLength);
  const InternetHandle connection(WinHttpConnect(session.get(), host.c_str(), parts.nPort, 0),
                                  WinHttpCloseHandle);
  // The path is already escaped, and a signature covers its exact form.
  const DWORD flags =
      WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY | (is_secure ? WINHTTP_FLAG_SECURE : 0);
  const InternetHandle sent(WinHttpOpenRequest(connection.get(), win32::wide(request.method).c_str(),
                                               parts.lpszUrlPath, nullptr, nullptr, nullptr, flags),
                            WinHttpCloseHandle);
  DWORD disabled = WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES | WINHTTP_DISABLE_AUTHENTICATION;
  if (!sent || WinHttpSetOption(sent.get(), WINHTTP_OPTION_DISABLE_FEATURE, &disabled, sizeof disabled) == 0)
    return broken_transfer(request.url);

  std::string headers;
  for (const auto& header : request.headers) {
    // For libcurl, a name without a value removes that header.
    if (!header.ends_with(':')) headers += header + "\r\n";
  }
  const auto wide_headers = win32::wide(headers);
  if (WinHttpSendRequest(sent.get(), headers.empty() ? nullptr : wide_headers.c_str(), wide_headers.size(),
                         nullptr, 0, request.body.size(), 0) == 0)
    return broken_transfer(request.url);
  for (std::string_view rest = request.body; !rest.empty();) {
    DWORD count = 0;
    if (request.stop.stop_requested() ||
        WinHttpWriteData(sent.get(), rest.data(), std::min<size_t>(rest.size(), piece_size), &count) == 0)
      return broken_transfer(request.url);
    rest.remove_prefix(count);
  }
  if (WinHttpReceiveResponse(sent.get(), nullptr) == 0) return broken_transfer(request.url);

  auto answer = read_head(sent.get());
  std::string piece(piece_size, '\0');
  for (DWORD count = 1; count > 0;) {
    if (request.stop.stop_requested() || answer.body.size() > largest_answer ||
        WinHttpReadData(sent.get(), piece.data(), piece_size, &count) == 0)
      return broken_transfer(request.url);
    answer.body.append(piece, 0, count);
  }
  return answer;
}

}  // namespace wheelmill::http
