#include "compile/key/duplicate_headers.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {

bool DuplicateHeaders::is_duplicate(const std::string& path) {
  if (!path.contains("/site-packages/") && !path.contains("/dist-packages/")) return false;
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

}  // namespace wheelmill::compile
