#include "compile/args/response_files.hpp"

#include <algorithm>
#include <optional>

#include "base/files.hpp"
#include "compile/args/call.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

using namespace std::string_view_literals;

// gcc puts all of its options into one environment variable, and nvcc puts them into one argument of the
// shell. Linux limits both to 128 KiB. This leaves room for the options that the launcher adds.
constexpr size_t longest_command = 96'000;
// This limit ends a file that includes itself.
constexpr int most_files = 64;

constexpr std::string_view unclear_quoting = "a response file has quoting that compilers read differently";

// Before version 15, gcc let a backslash escape any character, as clang does. It now follows the shell.
bool is_portable_escape(char quote, char escaped) {
  return escaped != '\n' && escaped != '\r' &&
         (quote == 0 || (quote == '"' && R"($`"\)"sv.contains(escaped)));
}

class Expander {
 public:
  explicit Expander(Quoting quoting) : quoting_(quoting) {}

  Expansion expand(const Strings& words) {
    add(words);
    size_t bytes = 0;
    for (const auto& word : result_.words) bytes += word.size() + " ''"sv.size();
    if (files_ > 0 && bytes > longest_command) result_.doubt = "the response files are too long";
    return std::move(result_);
  }

 private:
  void add(const Strings& words) {
    if (quoting_ == Quoting::nvcc) return add_nvcc_words(words);
    for (const auto& word : words) {
      const auto inner = word.starts_with('@') ? read(word.substr(1)) : std::nullopt;
      if (inner) {
        add(*inner);
      } else {
        result_.words.push_back(word);
      }
    }
  }

  void add_nvcc_words(const Strings& words) {
    for (const auto& argument : split_nvcc_arguments(words)) {
      if (!is_one_of(argument.name, "-optf --options-file")) {
        append(result_.words, argument.words);
        continue;
      }
      for (const auto path : split(argument.value, ',')) add_nvcc_file(std::string(path));
    }
  }

  void add_nvcc_file(const std::string& path) {
    auto inner = path.find_first_of(R"("\)") == std::string::npos ? read(path) : std::nullopt;
    if (!inner) return append(result_.words, {"--options-file", path});
    add(*inner);
    // nvcc does not let a file's last option take its value from outside the file.
    inner->emplace_back("next");
    if (split_nvcc_arguments(*inner).back().role != Role::input)
      result_.doubt = "a response file ends in an option that lacks its value";
  }

  std::optional<Strings> read(const std::string& path) {
    const bool is_stream = path.starts_with("/dev/fd/") || path == "/dev/stdin" || path.starts_with("/proc/");
    if (is_stream || files_ == most_files || !is_file(path)) return std::nullopt;
    const auto text = read_file(path);
    if (!text) return std::nullopt;
    ++files_;
    auto inner = split_response_file(*text, quoting_);
    if (!inner.doubt.empty()) result_.doubt = inner.doubt;
    return std::move(inner.words);
  }

  Quoting quoting_;
  Expansion result_;
  int files_ = 0;
};

}  // namespace

Expansion split_response_file(std::string_view text, Quoting quoting) {
  Expansion result;
  // clang skips a byte order mark, but gcc and nvcc do not.
  if (without_bom(text) != text) result.doubt = "a response file begins with a byte order mark";
  text = without_bom(text);
  bool is_clear = text.find_first_of("\0\v\f"sv) == std::string_view::npos;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && " \t\r\n"sv.contains(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) result.words.emplace_back();
    if (c == '\\') {
      is_clear = is_clear && i + 1 < text.size() && is_portable_escape(quote, text[i + 1]);
      result.words.back() += text.substr(++i, 1);
    } else if (quote == 0 && (c == '"' || (c == '\'' && quoting == Quoting::gcc))) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      result.words.back() += c;
    }
  }
  // clang drops an empty word. nvcc removes a second level of quoting from a file's words, but not always
  // from the same words on its command line.
  const auto is_unclear = [&](const std::string& word) {
    return word.empty() || (quoting == Quoting::nvcc && word.find_first_of(R"("\)") != std::string::npos);
  };
  if (!is_clear || quote != 0 || std::ranges::any_of(result.words, is_unclear))
    result.doubt = unclear_quoting;
  return result;
}

Expansion expand_response_files(const Strings& words, Quoting quoting) {
  return Expander(quoting).expand(words);
}

}  // namespace wheelmill::compile
