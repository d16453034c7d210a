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
      if (take_name(next()).empty()) names_.has_computed_include = true;
    } else if (keyword == "embed") {
      return fail("a file uses #embed");
    } else if (keyword == "pragma") {
      const auto first = next();
      names_.is_read_once |= first == "once";
      if (next() == "dependency") return fail("a file uses #pragma GCC dependency");
    } else if (keyword == "if" || keyword == "elif") {
      return read_tests(Place::condition);
    } else if (keyword == "define") {
      return read_definition();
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

  // Returns an empty string unless a name starts with this token.
  std::string_view take_name(const Token& first) {
    if (first != "<" && !first.text.starts_with('"')) return {};
    const auto rest = text_.substr(first.text.data() - text_.data() + 1);
    const auto name = rest.substr(0, rest.find_first_of(first == "<" ? ">\n" : "\"\n"));
    (first == "<" ? names_.angled : names_.quoted).emplace(name);
    return name;
  }

  Result<> read_definition() {
    const auto name = next();
    if (!text_.substr(end_).starts_with('(')) {
      names_.macros.emplace_back(name.text);
      return read_tests(Place::macro);
    }
    // A wrapper only passes its parameter on. The name that it is called with is found where it is called.
    std::string_view parameter;
    if (is_include_test(name) && next() == "(") parameter = next().text;
    return read_tests(Place::macro_with_parameters, parameter);
  }

  enum class Place { condition, macro, macro_with_parameters };

  Result<> read_tests(Place place, std::string_view parameter = {}) {
    for (Token earlier, previous, token = next(); token.kind != Token::Kind::end;
         earlier = previous, previous = token, token = next()) {
      if (token == "__has_embed") return fail("a file uses __has_embed");
      if (!is_include_test(token) || previous == "defined" || (earlier == "defined" && previous == "("))
        continue;
      const bool is_built_in = token == "__has_include" || token == "__has_include_next";
      // Without parentheses, the word is a macro whose own definition is checked, or another name for a test.
      if (!trim(text_.substr(end_)).starts_with('(') && !is_built_in && place == Place::condition) continue;
      const bool is_call = next() == "(";
      const auto first = next();
      if (is_call && !parameter.empty() && first == parameter && next() == ")") continue;
      // In a macro, a parameter could be part of the name, and a quoted name depends on where the macro is
      // used.
      const bool may_be_literal =
          is_call && (place == Place::condition || (place == Place::macro && first == "<"));
      const auto name = may_be_literal ? take_name(first) : "";
      // The lexer would take some characters of a name for the start of a comment or a literal.
      if (name.empty() || name.contains("//") || name.find_first_of("*'\"") != std::string_view::npos)
        return fail("a file uses __has_include with a name that a macro computes");
      if (first == "<" && (place == Place::macro || !is_built_in)) add_expandable_words(name);
    }
    return {};
  }

  void add_expandable_words(std::string_view name) {
    Lexer lexer(name);
    for (auto token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
      if (token.is_word()) names_.expandable_words.emplace(token.text);
    }
  }

  std::string_view text_;
  Lexer lexer_;
  HeaderNames& names_;
  size_t end_ = 0;  // Of the last token.
  bool has_ended_ = false;
};

// Compilers accept white space between the backslash and the line break.
std::string join_continued_lines(std::string_view source) {
  std::string joined;
  joined.reserve(source.size());
  for (size_t at = source.find('\\'); at != std::string_view::npos; at = source.find('\\')) {
    const size_t end = source.find_first_not_of(" \t\r", at + 1);
    const bool continues = end != std::string_view::npos && source[end] == '\n';
    joined += source.substr(0, continues ? at : at + 1);
    source.remove_prefix(continues ? end + 1 : at + 1);
  }
  return joined.append(source);
}

// Whether a `#` at this index can start a directive. Only white space and comments may precede it.
bool starts_directive(std::string_view source, size_t at) {
  const size_t last = at == 0 ? std::string_view::npos : source.find_last_not_of(" \t\f\v", at - 1);
  return last == std::string_view::npos || source[last] == '\n' || source[last] == '\r' ||
         source.substr(0, last + 1).ends_with("*/");
}

}  // namespace

Result<HeaderNames> find_header_names(std::string_view source) {
  const auto joined = join_continued_lines(without_bom(source));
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
