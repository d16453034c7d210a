#include "compile/manifest/header_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compile/key/lexer.hpp"

namespace wheelmill::compile {
namespace {

// Libraries wrap __has_include in macros such as FMT_HAS_INCLUDE.
bool is_include_test(const Token& token) {
  constexpr size_t shortest = std::string_view("has_include").size();
  return token.is_word() && token.text.size() >= shortest && to_lower(token.text).contains("has_include");
}

// Reads one directive, which starts after its `#` and may be followed by the rest of the file.
class DirectiveReader {
 public:
  DirectiveReader(std::string_view text, HeaderNames& names) : text_(text), lexer_(text), names_(names) {}

  Result<> read() {
    const auto keyword = next();
    if (keyword == "include" || keyword == "include_next" || keyword == "import") {
      if (!take_name(next())) names_.has_computed_include = true;
    } else if (keyword == "embed") {
      return fail("a file uses #embed");
    } else if (keyword == "pragma") {
      const auto first = next();
      names_.is_read_once |= first == "once";
      if (next() == "dependency") return fail("a file uses #pragma GCC dependency");
    } else if (keyword == "if" || keyword == "elif") {
      return read_tests(false);
    } else if (keyword == "define") {
      // The name that a wrapper is called with is found where it is called.
      return is_include_test(next()) ? Result<>{} : read_tests(true);
    }
    return {};
  }

 private:
  // Returns the end token after the directive's line. A comment that spans lines continues the directive.
  Token next() {
    if (has_ended_) return {};
    const auto token = lexer_.next();
    const auto gap = text_.substr(end_, token.text.data() - text_.data() - end_);
    end_ += gap.size() + token.text.size();
    has_ended_ = token.kind == Token::Kind::end || has_line_break(gap);
    return has_ended_ ? Token{} : token;
  }

  static bool has_line_break(std::string_view gap) {
    for (size_t at = 0; at < gap.size(); ++at) {
      if (gap[at] == '\n' || gap.substr(at).starts_with("//")) return true;
      if (gap.substr(at).starts_with("/*")) at = std::min(gap.find("*/", at + 2), gap.size()) + 1;
    }
    return false;
  }

  bool take_name(const Token& first) {
    if (first != "<" && !first.text.starts_with('"')) return false;
    const auto rest = text_.substr(first.text.data() - text_.data() + 1);
    const auto name = rest.substr(0, rest.find_first_of(first == "<" ? ">\n" : "\"\n"));
    (first == "<" ? names_.angled : names_.quoted).emplace(name);
    return true;
  }

  Result<> read_tests(bool is_in_macro) {
    bool has_parameters = is_in_macro && text_.substr(end_).starts_with('(');
    for (Token earlier, previous, token = next(); token.kind != Token::Kind::end;
         earlier = previous, previous = token, token = next()) {
      if (previous == "defined" || earlier == "defined") continue;
      if (token == "__has_embed") return fail("a file uses __has_embed");
      if (!is_include_test(token)) continue;
      const bool is_call = next() == "(";
      if (!is_call && !token.text.starts_with("__has_include")) continue;
      // In a macro, a parameter could be part of the name, and a quoted name depends on where the macro is
      // used.
      const auto first = next();
      if (!is_call || has_parameters || (is_in_macro && first != "<") || !take_name(first))
        return fail("a file uses __has_include with a name that a macro computes");
    }
    return {};
  }

  std::string_view text_;
  Lexer lexer_;
  HeaderNames& names_;
  size_t end_ = 0;  // Of the last token.
  bool has_ended_ = false;
};

// Whether a `#` at this index can start a directive. Only white space and comments may precede it.
bool starts_directive(std::string_view source, size_t at) {
  const size_t last = at == 0 ? std::string_view::npos : source.find_last_not_of(" \t\f\v", at - 1);
  return last == std::string_view::npos || source[last] == '\n' || source[last] == '\r' ||
         source.substr(0, last + 1).ends_with("*/");
}

}  // namespace

Result<HeaderNames> find_header_names(std::string_view source) {
  const auto joined = replace_all(replace_all(without_bom(source), "\\\r\n", ""), "\\\n", "");
  HeaderNames names;
  names.is_read_once = joined.contains("_Pragma(\"once\")");
  // "%:" is another spelling of "#".
  for (const std::string_view mark : {"#", "%:"}) {
    for (size_t at = joined.find(mark); at != std::string::npos; at = joined.find(mark, at + 1)) {
      if (!starts_directive(joined, at)) continue;
      // A directive is read up to this length, so that unclosed comments cannot take quadratic time.
      constexpr size_t longest_directive = 1 << 16;
      TRY(DirectiveReader(std::string_view(joined).substr(at + mark.size(), longest_directive), names)
              .read());
    }
  }
  return names;
}

}  // namespace wheelmill::compile
