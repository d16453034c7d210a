#include "compile/key/preprocessed.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>

#include "base/numbers.hpp"
#include "compile/args/words.hpp"
#include "compile/key/duplicate_headers.hpp"
#include "compile/key/line_markers.hpp"

namespace wheelmill::compile {
namespace {

constexpr size_t none = std::string_view::npos;

// On megabytes of C++, memmem is several times faster than string_view::find.
size_t search(std::string_view text, std::string_view wanted, size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? none : static_cast<const char*>(found) - text.data();
}

// Skips the rest of a file if it defines nothing and includes no other file. Returns the marker that leaves
// the file, or nothing if the file was not skipped.
std::optional<Marker> skip_file_without_definitions(std::string_view& text) {
  for (auto rest = text; !rest.empty();) {
    const auto line = take_line(rest);
    const auto marker = parse_marker(line);
    if (marker ? marker->enters() : !defines_nothing(line)) break;
    if (!marker || !marker->returns()) continue;
    text = rest;
    return marker;
  }
  return std::nullopt;
}

class TextHasher {
 public:
  TextHasher(const PathMap& paths, FileList& list, Hasher& hasher)
      : paths_(paths), list_(list), hasher_(hasher) {}

  void hash(std::string_view text) {
    for (auto rest = text; !rest.empty();) {
      const auto line = take_line(rest);
      if (const auto marker = parse_marker(line)) {
        end_run();
        follow(*marker, line.data() == text.data(), rest);
        continue;
      }
      if (line.empty()) end_run();
      if (!line.empty() && run_.empty()) hasher_.add(fmt::format("{}:{}{}", file_, line_, flags_));
      if (!line.empty()) run_ = {run_.empty() ? line.data() : run_.data(), line.data() + line.size()};
      ++line_;
    }
    end_run();
  }

 private:
  void end_run() {
    if (!run_.empty()) hasher_.add(std::exchange(run_, {}));
  }

  void follow(const Marker& marker, bool is_first, std::string_view& rest) {
    const bool is_unknown = marker.enters() && !list_.indexes.contains(std::string(marker.name));
    if (is_unknown && duplicates_.is_duplicate(unescape(marker.name))) {
      if (const auto back = skip_file_without_definitions(rest)) return move_to(*back);
    }
    move_to(marker);
    if (marker.enters() || marker.returns()) hasher_.add(fmt::format("{}{}", file_, marker.flags));
    auto& file = list_.files[file_];
    const bool is_built_in = file.path.starts_with('<') && file.path.ends_with('>');
    if ((is_first || marker.enters()) && !is_built_in && !file.is_read) {
      file.is_read = true;
      file.is_system = marker.flags.contains('3');
    }
  }

  void move_to(const Marker& marker) {
    const auto [known, is_new] = list_.indexes.try_emplace(std::string(marker.name), list_.files.size());
    if (is_new) hasher_.add(paths_.map(list_.files.emplace_back(NamedFile{unescape(marker.name)}).path));
    file_ = known->second;
    line_ = parse_integer(marker.line).value_or(0);
    flags_ = marker.flags.substr(marker.enters() || marker.returns() ? 2 : 0);
  }

  const PathMap& paths_;
  FileList& list_;
  Hasher& hasher_;
  DuplicateHeaders duplicates_;
  std::string_view run_;  // Consecutive lines that are not hashed yet.
  size_t file_ = 0;
  uint64_t line_ = 0;
  std::string_view flags_;
};

bool is_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Skips white space and line markers.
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

// Returns the adjacent string literals at the start of the text, joined together.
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
  } while (!take_identifier(text).empty());  // Skips qualifiers such as volatile and goto.
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  skip_space(text);
  if (text.starts_with('(')) return true;  // A constant expression could produce any code.
  const auto code = to_lower(take_literals(text));
  return code.contains(".incbin") || code.contains(".include");
}

// In the shape, `0` stands for a digit or a space, and `A` and `a` stand for letters.
bool starts_with_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text.substr(0, shape.size()), shape, [](unsigned char c, char wanted) {
    if (wanted == '0') return std::isdigit(c) != 0 || c == ' ';
    if (wanted == 'A') return std::isupper(c) != 0;
    return wanted == 'a' ? std::islower(c) != 0 : static_cast<char>(c) == wanted;
  });
}

}  // namespace

void hash_preprocessed(std::string_view text, const PathMap& paths, FileList& list, Hasher& hasher) {
  TextHasher(paths, list, hasher).hash(text);
}

bool asks_for_file_names(std::string_view text) {
  return search(text, "__builtin_FILE") != none || search(text, "__builtin_source_location") != none;
}

bool asks_for_type_names(std::string_view text) {
  constexpr std::string_view name = "__PRETTY_FUNCTION__";
  for (size_t at = search(text, name); at != none; at = search(text, name, at + 1)) {
    const size_t start = text.rfind('\n', at) + 1;
    const auto before = text.substr(start, at - start);
    if (!before.starts_with("#define ") && !before.contains("assert_fail")) return true;
  }
  return false;
}

bool has_clock_literal(std::string_view text) {
  for (size_t at = text.find('"'); at != none; at = text.find('"', at + 1)) {
    for (const auto shape : {"00:00:00", "Aaa 00 0000", "Aaa Aaa 00 00:"}) {
      if (starts_with_shape(text.substr(at + 1), shape)) return true;
    }
  }
  return false;
}

PathUse find_path_use(std::string_view text, std::string_view path) {
  const auto literal = fmt::format("\"{}", path);
  auto use = PathUse::none;
  for (size_t at = search(text, literal); at != none; at = search(text, literal, at + 1)) {
    auto before = text.substr(0, at);
    if (text.substr(before.rfind('\n') + 1).starts_with("# ")) continue;
    use = PathUse::as_text;
    // Goes back to the previous word or `]`, and skips any line markers on the way.
    for (;;) {
      before = before.substr(0, before.find_last_not_of(" \t\n(={") + 1);
      const size_t line = before.rfind('\n') + 1;
      if (!before.substr(line).starts_with("# ")) break;
      before = before.substr(0, line);
    }
    if (before.ends_with("sizeof") || before.ends_with("decltype") || before.ends_with("[]"))
      return PathUse::as_size;
  }
  return use;
}

Result<> check_self_contained(std::string_view text) {
  if (search(text, "#pragma GCC pch_preprocess") != none) return fail("the source uses a precompiled header");
  // With -fmodules-ts, gcc imports a header in place of including it if it finds the compiled header.
  if (search(text, "[[__translated]]") != none) return fail("the source uses a C++ module");
  bool reads_file = search(text, ".incbin") != none;
  for (size_t at = search(text, "asm"); at != none && !reads_file; at = search(text, "asm", at + 1)) {
    reads_file = assembly_reads_file(text.substr(at));
  }
  if (reads_file) return fail("inline assembly may read a file with .incbin or .include");
  return {};
}

}  // namespace wheelmill::compile
