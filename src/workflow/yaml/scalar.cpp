#include "workflow/yaml/scalar.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace wheelmill::workflow {
namespace {

constexpr std::string_view opening = "${{";
constexpr std::string_view closing = "}}";
constexpr size_t max_expressions = 254;

// Maps a scalar's value to positions in the file. Quoting, folding and indentation only add characters or
// change white space. So each non-space character of the value is the next occurrence of that character in
// the file.
class PositionTracker {
 public:
  PositionTracker(const YamlNode& scalar, std::string_view text)
      : text_(text), file_(scalar.source), last_(scalar.span) {}

  // Returns the positions for a byte range of the value. Ranges must be requested in increasing order.
  std::vector<Mark> marks(size_t start, size_t size) {
    while (offset_ < start) step();
    std::vector<Mark> marks;
    for (Span expected; offset_ < start + size; ++expected.column) {
      const size_t offset = offset_ - start;
      if (!step() || (last_.line == expected.line && last_.column == expected.column)) continue;
      marks.push_back({.offset = offset, .span = last_});
      expected = last_;
    }
    if (marks.empty()) marks.push_back({.span = last_});
    return marks;
  }

 private:
  // Advances by one character. Returns false if the character is white space or is not found in the file.
  bool step() {
    const char byte = text_[offset_++];
    if (byte == ' ' || (byte >= '\t' && byte <= '\r')) return false;
    // The fast path: the character is usually the next one in the file.
    if ((byte & 0x80) == 0 && file_.rest.starts_with(byte)) {
      last_ = {.line = file_.line, .column = file_.column++, .length = 1};
      file_.rest.remove_prefix(1);
      return true;
    }
    const auto character = first_characters(text_.substr(offset_ - 1), 1);
    offset_ += character.size() - 1;
    file_.skip_bytes(file_.rest.find(character));
    if (file_.rest.empty()) return false;
    last_ = {.line = file_.line, .column = file_.column, .length = 1};
    file_.advance();
    return true;
  }

  std::string_view text_;
  size_t offset_ = 0;
  Cursor file_;
  Span last_;
};

size_t find_closing(std::string_view text, size_t start) {
  bool in_string = false;
  for (size_t i = start; i < text.size(); ++i) {
    if (text[i] == '\'') in_string = !in_string;
    if (!in_string && text[i] == '}' && text.substr(i).starts_with(closing)) return i;
  }
  return std::string_view::npos;
}

Embedded parsed(Embedded expression, const expr::Allowed& allowed, std::vector<Error>& errors) {
  auto tree = expr::parse(expression.source, allowed);
  expression.tree = tree ? std::move(*tree) : expr::Node{.operation = expr::Operation::context};
  if (!tree) errors.push_back(place_in_file(expression, std::move(tree).error()).error());
  return expression;
}

// GitHub converts text that contains expressions into one call to format(), and applies its length limit to
// that call.
size_t length_as_format_call(std::string_view text, const std::vector<Embedded>& expressions) {
  const auto escaped_length = [](std::string_view plain) {
    return utf16_length(plain) +
           std::ranges::count_if(plain, [](char c) { return c == '\'' || c == '{' || c == '}'; });
  };
  size_t length = std::string_view("format('')").size();
  size_t done = 0;
  for (size_t i = 0; i < expressions.size(); ++i) {
    const auto& expression = expressions[i];
    length += escaped_length(text.substr(done, expression.offset - done));
    length += fmt::formatted_size("{{{}}}, ", i) + utf16_length(expression.source);
    done = expression.offset + expression.length;
  }
  return length + escaped_length(text.substr(done));
}

}  // namespace

Result<std::vector<Embedded>> parse_embedded(const YamlNode& scalar, const expr::Allowed& allowed,
                                             std::vector<Error>& errors) {
  const std::string_view text = scalar.text;
  PositionTracker tracker(scalar, text);
  std::vector<Embedded> expressions;
  for (size_t start = text.find(opening); start != std::string_view::npos;) {
    Span braces = tracker.marks(start, opening.size()).front().span;
    braces.length = static_cast<int>(opening.size());
    const size_t inside = start + opening.size();
    const size_t end = find_closing(text, inside);
    if (end == std::string_view::npos) {
      return fail("the expression is not closed")
          .at(braces)
          .help("end the expression with \"}}}}\", and check that its strings have closing quotes");
    }
    const auto source = trim_space(text.substr(inside, end - inside));
    if (source.empty()) {
      return fail("the expression is empty")
          .at(braces)
          .help("GitHub evaluates expressions even in a script's comments");
    }
    if (expressions.size() == max_expressions) {
      return fail("one value has more than {} expressions", max_expressions)
          .at(braces)
          .help("move some of the expressions to `env`");
    }
    expressions.push_back(parsed({.source = std::string(source),
                                  .marks = tracker.marks(source.data() - text.data(), source.size()),
                                  .offset = start,
                                  .length = end + closing.size() - start},
                                 allowed, errors));
    start = text.find(opening, end + closing.size());
  }
  const bool is_mixed = !expressions.empty() && expressions[0].length < text.size();
  // The format() call is at most about twice as long as the text, so short text can skip the exact count.
  if (is_mixed && 2 * text.size() + 10 > expr::max_length &&
      length_as_format_call(text, expressions) > expr::max_length) {
    return fail("text that contains expressions is longer than {} characters", expr::max_length)
        .at(scalar.span)
        .help("pass the values in `env`: text without expressions may be longer");
  }
  return expressions;
}

Embedded parse_bare(const YamlNode& scalar, const std::string& text, const expr::Allowed& allowed,
                    std::vector<Error>& errors) {
  const auto source = trim_space(text);
  return parsed({.source = std::string(source),
                 .marks = PositionTracker(scalar, source).marks(0, source.size()),
                 .length = text.size()},
                allowed, errors);
}

Failure place_in_file(const Embedded& expression, Error error) {
  error.span = span_of(expression, {.offset = static_cast<size_t>(std::max(error.span.column - 1, 0)),
                                    .length = static_cast<size_t>(error.span.length)});
  return Failure(std::move(error));
}

}  // namespace wheelmill::workflow
