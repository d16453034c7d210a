#include "compile/key/duplicate_headers.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/args/words.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

bool is_in_a_package(const std::string& path) {
  return path.contains("/site-packages/") || path.contains("/dist-packages/");
}

}  // namespace

bool DuplicateHeaders::is_duplicate(const std::string& path) {
  if (!is_in_a_package(path)) return false;
  const auto bytes = is_file(path) ? read_file(path).value_or("") : "";
  const bool is_read_once = bytes.starts_with("#pragma once") || bytes.contains("\n#pragma once");
  return is_read_once && !digests_.insert(Hasher().add(bytes).digest()).second;
}

bool defines_nothing(std::string_view line) {
  const auto words = split_words(line);
  if (words.size() <= 1) return words.empty() || words[0] == "}";
  if (words[0] == "namespace") return words.size() == 3 && words[2] == "{";
  const bool is_one_declaration =
      line.find_first_of(";({*&") == line.find_last_not_of(' ') && words.back().ends_with(';');
  return is_one_declaration &&
         (words[0] == "struct" ? words.size() == 2
                               : words[0] == "using" && words.size() == 4 && words[2] == "=");
}

bool is_harmless_duplicate(const std::string& path) {
  const auto bytes = is_in_a_package(path) ? read_file(path) : fail("not in a package");
  return bytes && std::ranges::all_of(split_lines(*bytes), [](std::string_view line) {
           line = trim(line.substr(0, line.find("//")));
           // The first copy has already included the same headers.
           const auto words = split_words(line);
           return line == "#pragma once" || line.starts_with("#include <") || defines_nothing(line) ||
                  is_one_of(words[0], "#if #ifdef #ifndef #else #endif #error");
         });
}

}  // namespace wheelmill::compile
