#include "compile/preprocessed.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <optional>

#include "compile/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr size_t none = std::string_view::npos;

// Several times faster than string_view::find on megabytes of C++.
size_t search(std::string_view text, std::string_view wanted, size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? none : static_cast<const char*>(found) - text.data();
}

// The bytes that the inside of a string literal stands for.
std::string unescape(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      bytes += text[i];
      continue;
    }
    const char kind = text[++i];
    const auto digits = kind == 'x' ? text.substr(i + 1) : text.substr(i, 3);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, kind == 'x' ? 16 : 8);
    if (error == std::errc{}) {
      bytes += static_cast<char>(code);
      i = end - text.data() - 1;
    } else {
      bytes += kind == 'n' ? '\n' : kind == 't' ? '\t' : kind;
    }
  }
  return bytes;
}

// # LINE "NAME" FLAGS
struct Marker {
  std::string_view name;
  std::string_view flags;
};

std::optional<Marker> parse_marker(std::string_view line) {
  const size_t number_end = line.find_first_not_of("0123456789", 2);
  if (!line.starts_with("# ") || number_end == 2 || number_end == none) return std::nullopt;
  const size_t start = number_end + 2;
  const size_t end = line.rfind('"');
  if (line.substr(number_end, 2) != " \"" || end < start) return std::nullopt;
  return Marker{line.substr(start, end - start), line.substr(end + 1)};
}

bool is_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Moves past white space and line markers.
void skip_space(std::string_view& text) {
  while (!text.empty() && std::isspace(static_cast<unsigned char>(text[0])) != 0) {
    text.remove_prefix(text.starts_with("\n#") ? std::min(text.find('\n', 1), text.size()) : 1);
  }
}

std::string_view take_identifier(std::string_view& text) {
  const auto word = text.substr(0, std::ranges::find_if_not(text, is_identifier) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

// The adjacent string literals at the start of the text, joined.
std::string take_literals(std::string_view text) {
  std::string joined;
  for (;;) {
    skip_space(text);
    const bool is_raw = take_identifier(text).ends_with('R');
    if (!text.starts_with('"')) return joined;
    size_t end = 1;
    if (is_raw) {
      const size_t open = text.find('(');
      if (open == none) return joined;
      const auto close = fmt::format("){}\"", text.substr(1, open - 1));
      end = std::min(text.find(close, open), text.size());
      joined += text.substr(open + 1, end - open - 1);
      end += close.size() - 1;
    } else {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      joined += unescape(text.substr(1, end - 1));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

// `text` starts at the letters "asm".
bool assembly_reads_file(std::string_view text) {
  if (!is_one_of(take_identifier(text), "asm asm__")) return false;
  do {
    skip_space(text);
  } while (!take_identifier(text).empty());  // volatile, goto
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  skip_space(text);
  if (text.starts_with('(')) return true;  // A constant expression, which could say anything.
  const auto code = to_lower(take_literals(text));
  return code.contains(".incbin") || code.contains(".include");
}

}  // namespace

void hash_preprocessed(std::string_view text, const PathMap& paths, FileList& list, Hasher& hasher) {
  size_t hashed = 0;
  for (size_t start = 0; start != none;) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (const auto marker = parse_marker(text.substr(start, end - start))) {
      const auto [known, is_new] = list.places.try_emplace(std::string(marker->name), list.files.size());
      if (is_new) list.files.push_back({unescape(marker->name)});
      auto& file = list.files[known->second];
      const bool is_entered = start == 0 || marker->flags.starts_with(" 1");
      const bool is_made_up = file.path.starts_with('<') && file.path.ends_with('>');
      if (is_entered && !is_made_up && !file.is_read) {
        file.is_read = true;
        file.is_system = marker->flags.contains('3');
      }

      const size_t name_start = marker->name.data() - text.data();
      hasher.add(text.substr(hashed, name_start - hashed)).add(std::to_string(known->second));
      if (is_new) hasher.add(paths.map(file.path));
      hashed = name_start + marker->name.size();
    }
    start = search(text, "\n# ", end);
    if (start != none) ++start;
  }
  hasher.add(text.substr(hashed));
}

Result<> check_self_contained(std::string_view text) {
  if (search(text, "#pragma GCC pch_preprocess") != none) return fail("it uses a precompiled header");
  bool reads_file = search(text, ".incbin") != none;
  for (size_t at = search(text, "asm"); at != none && !reads_file; at = search(text, "asm", at + 1)) {
    reads_file = assembly_reads_file(text.substr(at));
  }
  if (reads_file) return fail("its assembly code may read a file with .incbin or .include");
  return {};
}

}  // namespace wheelmill::compile
