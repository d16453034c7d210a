// The parts of the HTTP client that do not depend on the library that sends a request.
#include "base/encoding.hpp"
#include "http/http.hpp"
#include "http/transfer.hpp"

namespace wheelmill::http {

void take_header_line(std::string_view line, Answer& answer) {
  if (const auto words = split_words(line); line.starts_with("HTTP/") && words.size() > 1) {
    answer = {static_cast<int>(parse_integer(words[1]).value_or(0))};
  } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    answer.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
}

std::string encode_path(std::string_view path) { return replace_all(to_percent_encoded(path), "%2F", "/"); }

std::string without_login(std::string_view url) {
  const size_t start = url.find("://");
  if (start == std::string_view::npos) return std::string(url);
  const auto rest = url.substr(start + 3);
  const size_t login = rest.substr(0, rest.find_first_of("/?#")).rfind('@');
  return fmt::format("{}{}", url.substr(0, start + 3),
                     rest.substr(login == std::string_view::npos ? 0 : login + 1));
}

std::string origin_of(std::string_view url) {
  const auto plain = without_login(url);
  const size_t start = plain.find("://");
  return start == std::string::npos ? "" : to_lower(plain.substr(0, plain.find_first_of("/?#", start + 3)));
}

}  // namespace wheelmill::http
