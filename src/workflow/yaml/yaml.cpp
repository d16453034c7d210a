#include "workflow/yaml/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>

#include "base/suggestions.hpp"
#include "base/unicode.hpp"

namespace wheelmill::workflow {
namespace {

using json::Value;

constexpr int max_nesting = 50;
constexpr size_t max_events = 50000;
constexpr size_t max_text_bytes = size_t{10} << 20;

std::string_view as_text(const yaml_char_t* text) { return text ? reinterpret_cast<const char*>(text) : ""; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> spellings) {
  return std::ranges::find(spellings, text) != spellings.end();
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

bool is_radix_integer(std::string_view text) { return text.starts_with("0x") || text.starts_with("0o"); }

bool is_integer(std::string_view text) {
  return is_radix_integer(text) ||
         without_sign(text).find_first_not_of("0123456789") == std::string_view::npos;
}

// Converts an unquoted scalar to null, a boolean, a number or a string, by the YAML 1.2 core schema.
Value resolve(std::string_view text) {
  if (!text.empty() && !std::string_view("~nNtTfF.+-0123456789").contains(text[0])) return text;
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (is_one_of(text, {"true", "True", "TRUE"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE"})) return false;
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  if (is_one_of(without_sign(text), {".inf", ".Inf", ".INF"}))
    return text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
  Value string = text;
  if (text[0] > '9') return string;
  const double number = json::to_number(string);
  return std::isnan(number) || without_sign(text) == "Infinity" ? string : number;
}

Result<Value> scalar_value(std::string_view text, std::string_view tag, bool is_plain) {
  if (tag.empty()) return is_plain ? resolve(text) : text;
  const auto name = replace_all(tag, "tag:yaml.org,2002:", "!!");
  if (name == "!!str") return text;
  if (!is_one_of(name, {"!!null", "!!bool", "!!int", "!!float"})) {
    return fail("the YAML tag {} is not supported", quote(name))
        .help(
            "if this is not meant as a tag, put quotes around the value, or \"${{{{ }}}}\" around a "
            "condition");
  }
  if (!is_plain) return fail("a value tagged {} cannot be in quotes or a block", name).help("remove the tag");
  auto value = resolve(text);
  const bool fits = name == "!!null"   ? value.is(json::Kind::null)
                    : name == "!!bool" ? value.is(json::Kind::boolean)
                    : name == "!!int"  ? value.is(json::Kind::number) && is_integer(text)
                                       : value.is(json::Kind::number) && !is_radix_integer(text);
  if (!fits) return fail("{} is not a valid {}", quote(text), name).help("remove the tag");
  return value;
}

std::string_view advice_for(std::string_view problem, std::string_view rest) {
  if (rest.starts_with('\t') || problem.contains("tab")) return "indent with spaces, not tabs";
  if (problem.contains("mapping values"))
    return "put quotes around a value that contains \": \", or fix the indentation";
  if (problem.contains("alphabetic") || problem.contains("tag") || problem.contains("cannot start")) {
    return "put quotes around a value that starts with one of * & ! % @ `";
  }
  if (problem.contains("control characters")) return "remove the invisible character here";
  return "check the indentation, quotes and brackets, on this line and the lines before it";
}

// The size of a node after its aliases are expanded.
struct ExpandedSize {
  size_t events = 0;  // Parser events: one for a scalar, two for a collection.
  size_t bytes = 0;
  int depth = 0;
};

struct Subtree {
  Yaml node;
  ExpandedSize expanded;
};

// This uses libyaml because GitHub's own parser is a port of it. Also, libfyaml 0.7 uses over 100 MB to scan
// a file of opening brackets before it returns the first event, so a depth limit would come too late.
class YamlReader {
 public:
  explicit YamlReader(std::string_view text)
      : text_(text),
        is_ascii_(std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })),
        cursor_{text} {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<Yaml> document() {
    TRY(next());  // The start of the stream.
    if (TRY(next()) == YAML_STREAM_END_EVENT) {
      return fail("the file is empty")
          .at({.line = 1, .column = 1})
          .help("add the content, or remove the file");
    }
    TRY(next());
    auto root = TRY(node(0));
    TRY(next());  // The end of the document.
    if (TRY(next()) != YAML_STREAM_END_EVENT) {
      return fail("the file contains more than one YAML document")
          .at(here().span())
          .help("put each document in its own file");
    }
    return std::move(root.node);
  }

 private:
  Result<yaml_event_type_t> next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_)) return event_.type;

    Cursor place{text_};
    const std::string_view problem = parser_.problem ? parser_.problem : "out of memory";
    // libyaml detects an unclosed quote or a missing colon far after the mistake, so report where the value
    // starts.
    const bool at_start = problem.contains("end of stream") || problem.contains("expected ':'");
    if (parser_.error == YAML_READER_ERROR) {
      place.skip_bytes(parser_.problem_offset);
    } else {
      place = seek((at_start ? parser_.context_mark : parser_.problem_mark).index);
    }
    return fail("invalid YAML: {}{}{}", problem, parser_.context ? " " : "",
                parser_.context ? parser_.context : "")
        .at({.line = place.line, .column = place.column, .length = 1})
        .help("{}", advice_for(problem, place.rest));
  }

  // Converts a number of characters to bytes, because libyaml's positions count characters.
  size_t bytes_of(std::string_view text, size_t characters) const {
    return is_ascii_ ? std::min(characters, text.size()) : first_characters(text, characters).size();
  }

  Cursor seek(size_t index) {
    if (index < cursor_index_) {
      cursor_ = {text_};
      cursor_index_ = 0;
    }
    cursor_.skip_bytes(bytes_of(cursor_.rest, index - cursor_index_));
    cursor_index_ = index;
    return cursor_;
  }

  // Returns a cursor that covers the current event.
  Cursor here() {
    auto start = seek(event_.start_mark.index);
    const size_t length = std::max(event_.end_mark.index, event_.start_mark.index) - event_.start_mark.index;
    start.rest = start.rest.substr(0, bytes_of(start.rest, length));
    return start;
  }

  // Reads the node that starts at the current event. `depth` is the number of enclosing collections.
  Result<Subtree> node(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) return alias(depth);
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const std::string anchor(as_text(is_scalar ? event_.data.scalar.anchor
                                     : event_.type == YAML_MAPPING_START_EVENT
                                         ? event_.data.mapping_start.anchor
                                         : event_.data.sequence_start.anchor));
    if (!anchor.empty()) anchors_.erase(anchor);
    auto tree = is_scalar ? scalar() : collection(depth);
    if (tree && !anchor.empty()) anchors_[anchor] = *tree;
    return tree;
  }

  Result<Subtree> alias(int depth) {
    const std::string name(as_text(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return fail("the anchor {} is not defined before this alias", quote(name))
          .at(here().span())
          .help(R"(define the anchor earlier with "&", or put quotes around a value that starts with "*")");
    }
    TRY(check_limits(found->second.expanded, depth));
    return found->second;
  }

  Result<Subtree> scalar() {
    const auto& data = event_.data.scalar;
    auto made = std::make_shared<YamlNode>();
    auto& result = *made;
    result.text.assign(reinterpret_cast<const char*>(data.value), data.length);
    result.source = here();
    result.span = result.source.span();
    auto value = scalar_value(result.text, as_text(data.tag), data.style == YAML_PLAIN_SCALAR_STYLE);
    if (!value) return Failure(std::move(value).error()).at(result.span);
    result.value = std::move(*value);
    if (data.style == YAML_LITERAL_SCALAR_STYLE || data.style == YAML_FOLDED_SCALAR_STYLE) {
      result.source.skip_bytes(result.source.rest.find('\n'));
    }
    const ExpandedSize expanded{.events = 1, .bytes = data.length};
    TRY(check_limits(expanded, 0));
    return Subtree{std::move(made), expanded};
  }

  Result<Subtree> collection(int depth) {
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    YamlNode result{.kind = is_mapping ? YamlKind::mapping : YamlKind::sequence, .span = here().span()};
    result.children.reserve(8);
    ExpandedSize expanded{.events = 2, .depth = 1};
    TRY(check_limits(expanded, depth));
    while (TRY(next()) != (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      auto child = TRY(node(depth + 1));
      expanded.events += child.expanded.events;
      expanded.bytes += child.expanded.bytes;
      expanded.depth = std::max(expanded.depth, child.expanded.depth + 1);
      result.children.push_back(std::move(child.node));
    }
    if (result.span.length == 0 && !result.children.empty())
      result.span.length = result.children[0]->span.length;
    return Subtree{std::make_shared<const YamlNode>(std::move(result)), expanded};
  }

  Result<> check_limits(const ExpandedSize& expanded, int depth) {
    if (depth + expanded.depth > max_nesting) {
      return fail("the YAML is nested more than {} deep", max_nesting)
          .at(here().span())
          .help("this is GitHub's limit; use fewer levels");
    }
    total_.events += expanded.events;
    total_.bytes += expanded.bytes;
    if (total_.events <= max_events && total_.bytes <= max_text_bytes) return {};
    return fail("the YAML is too large after expanding its aliases")
        .at(here().span())
        .help("GitHub allows about {} keys and values, and 10 MB of text", max_events);
  }

  std::string_view text_;
  bool is_ascii_;
  Cursor cursor_;
  size_t cursor_index_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Subtree> anchors_;
  ExpandedSize total_;
};

}  // namespace

Result<Yaml> parse_yaml(std::string_view text) { return YamlReader(text).document(); }

}  // namespace wheelmill::workflow
