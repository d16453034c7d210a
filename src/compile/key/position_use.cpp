#include "compile/key/position_use.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <vector>

#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view space = " \t\r\n";
constexpr std::string_view function_name = "current";

constexpr std::string_view position_builtins =
    "__builtin_LINE __builtin_COLUMN __builtin_FILE __builtin_FILE_NAME __builtin_source_location";
// The preprocessor leaves these in a pragma that it does not know, and cicc may expand them there.
constexpr std::string_view position_macros =
    "__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__";

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// One word of the code, with the code on each side of it.
struct Occurrence {
  std::string_view before;
  std::string_view word;
  std::string_view after;
};

// Returns the words that begin with `prefix`.
std::vector<Occurrence> words_starting_with(std::string_view code, std::string_view prefix) {
  std::vector<Occurrence> found;
  for (size_t end = 0;;) {
    const void* match = memmem(code.data() + end, code.size() - end, prefix.data(), prefix.size());
    if (match == nullptr) return found;
    const size_t start = static_cast<const char*>(match) - code.data();
    end = std::ranges::find_if_not(code.substr(start), is_in_word) - code.begin();
    if (start == 0 || !is_in_word(code[start - 1]))
      found.push_back({code.substr(0, start), code.substr(start, end - start), code.substr(end)});
  }
}

// These two remove a token and the white space beside it. They return false if the token is not there.
bool take_first(std::string_view& code, std::string_view token) {
  code.remove_prefix(std::min(code.find_first_not_of(space), code.size()));
  if (!code.starts_with(token)) return false;
  code.remove_prefix(token.size());
  return true;
}

bool take_last(std::string_view& code, std::string_view token) {
  code = code.substr(0, code.find_last_not_of(space) + 1);
  if (!code.ends_with(token)) return false;
  code.remove_suffix(token.size());
  return true;
}

std::string_view take_last_word(std::string_view& code) {
  const size_t end = code.find_last_not_of(space) + 1;
  size_t start = end;
  while (start > 0 && is_in_word(code[start - 1])) --start;
  const auto word = code.substr(start, end - start);
  code = code.substr(0, start);
  return word;
}

// Whether the code ends with "static constexpr TYPE". The next name then cannot be that of a constructor,
// which could be called without being named.
bool starts_static_function(std::string_view before) {
  return !take_last_word(before).empty() && is_one_of(take_last_word(before), "constexpr consteval") &&
         take_last_word(before) == "static";
}

// Returns the offset just past the parenthesis that closes an open one. Gives up at a literal, because a
// literal may contain parentheses.
size_t end_of_list(std::string_view code) {
  size_t at = 0;
  for (int depth = 1; depth > 0; ++at) {
    at = code.find_first_of("()\"'", at);
    if (at == none || code[at] == '"' || code[at] == '\'') return none;
    depth += code[at] == '(' ? 1 : -1;
  }
  return at;
}

// A function's definition and a constructor's initialiser have a body after their list. A call never has.
bool is_list_before_body(std::string_view after) {
  if (!take_first(after, "(")) return false;
  const size_t end = end_of_list(after);
  if (end == none) return false;
  after.remove_prefix(end);
  take_first(after, "noexcept");
  return take_first(after, "{");
}

bool may_be_call(const Occurrence& name) {
  auto after = name.after;
  if (is_list_before_body(after)) return false;
  // "(current)()" and "current<>()" are calls too.
  after.remove_prefix(std::min(after.find_first_not_of(") \t\r\n"), after.size()));
  return after.starts_with('(') || after.starts_with('<');
}

// Matches "static constexpr TYPE current(..., NAME = BUILTIN(), ...)". Only default arguments of the same
// form may come before the builtin.
bool is_default_argument(Occurrence builtin) {
  auto& [before, word, after] = builtin;
  if (!take_first(after, "(") || !take_first(after, ")")) return false;
  if (!(take_first(after, ",") || after.starts_with(')')) || !take_last(before, "=")) return false;
  for (;;) {
    const size_t stop = before.find_last_of("(){};\"'");
    if (stop == none) return false;
    before = before.substr(0, stop + 1);
    if (!take_last(before, "()")) break;
  }
  return take_last(before, "(") && take_last_word(before) == function_name && starts_static_function(before);
}

// libstdc++ has "decltype(__builtin_source_location())".
bool is_only_for_its_type(Occurrence builtin) {
  auto& [before, word, after] = builtin;
  return take_last(before, "(") && take_last_word(before) == "decltype" && take_first(after, "())");
}

}  // namespace

bool asks_for_positions(std::string_view code) {
  for (const auto macro : split_words(position_macros)) {
    if (!words_starting_with(code, macro).empty()) return true;
  }
  bool has_default_argument = false;
  for (const auto& builtin : words_starting_with(code, "__builtin_")) {
    if (!is_one_of(builtin.word, position_builtins) || is_only_for_its_type(builtin)) continue;
    if (!is_default_argument(builtin)) return true;
    has_default_argument = true;
  }
  return has_default_argument &&
         std::ranges::any_of(words_starting_with(code, function_name), [](const Occurrence& name) {
           return name.word == function_name && may_be_call(name);
         });
}

}  // namespace wheelmill::compile
