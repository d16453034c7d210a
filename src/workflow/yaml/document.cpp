#include "workflow/yaml/document.hpp"

#include <algorithm>
#include <set>

#include "base/suggestions.hpp"
#include "base/unicode.hpp"
#include "workflow/schema/events.hpp"
#include "workflow/yaml/pasted.hpp"
#include "workflow/yaml/scalar.hpp"
#include "workflow/yaml/yaml.hpp"

namespace wheelmill::workflow {
namespace {

using expr::Allowed;

// A file of the maximum size cannot contain this many nodes, so only YAML aliases can reach the limit.
constexpr size_t max_expression_nodes = 250000;

size_t count_nodes(const expr::Node& node) {
  size_t count = 1;
  for (const auto& operand : node.operands) count += count_nodes(operand);
  return count;
}

bool is_insert(std::string_view text) {
  return text.starts_with("${{") && text.ends_with("}}") && trim(text.substr(3, text.size() - 5)) == "insert";
}

// `${{ 'text' }}` is a way to escape text. GitHub accepts it even where expressions are not allowed.
bool is_escaped_text(const Template& scalar) {
  const auto& first = scalar.expressions[0];
  return first.length == scalar.text.size() && first.tree.value.is(json::Kind::string) &&
         first.source.starts_with('\'');
}

// Chooses the variant from the first key in the mapping that a variant requires. If there is no such key,
// chooses the variant that knows the most keys, because that gives the most useful errors.
const Shape& choose_variant(const Shape& shape, const YamlNode& mapping) {
  std::vector<size_t> known(shape.variants.size());
  for (size_t i = 0; i < mapping.children.size(); i += 2) {
    for (size_t v = 0; v < shape.variants.size(); ++v) {
      const auto& properties = shape.variants[v]->properties;
      const auto found = std::ranges::find(properties, mapping.children[i]->text, &Property::key);
      if (found == properties.end()) continue;
      if (found->required) return *shape.variants[v];
      ++known[v];
    }
  }
  return *shape.variants[std::ranges::max_element(known) - known.begin()];
}

std::string_view leading_key(const Shape& variant) {
  return std::ranges::find(variant.properties, true, &Property::required)->key;
}

Strings leading_keys(const Shape& shape) {
  Strings keys;
  for (const auto& variant : shape.variants) keys.emplace_back(leading_key(*variant));
  return keys;
}

// Builds the error for a key that the chosen variant lacks. If another variant has the key, the error says so
// instead of suggesting a spelling.
Failure misplaced_key(const Shape& general, const Shape& chosen, std::string_view key) {
  for (const auto& variant : general.variants) {
    if (!value_shape(*variant, key)) continue;
    auto failure = fail("the key {} cannot be used with {}", quote(key), quote(leading_key(chosen)));
    if (key == leading_key(*variant))
      return std::move(failure).help("remove one of the keys, or use a separate step or job for each");
    return std::move(failure).help("remove the key; it is valid only with {}", quote(leading_key(*variant)));
  }
  return unknown_key(chosen, key);
}

// Returns true if any event supports a filter with this name.
bool is_filter(std::string_view key) {
  return key == "types" || std::ranges::any_of(event_kinds(), [&](const EventKind& kind) {
           return std::ranges::count(split_words(kind.filters), key) > 0;
         });
}

// The fast path: most keys and values are plain strings, which need no further validation.
bool is_plain_text(const YamlNode& node, const Shape& shape) {
  return (shape.string || shape.anything) && !shape.condition && shape.choices.empty() &&
         !node.value.string().empty() && !node.text.contains("${{");
}

class Reader {
 public:
  explicit Reader(Findings& findings)
      : findings_(findings), file_(std::make_shared<const std::string>(findings.file())) {}

  // `allowed` is null where expressions are not allowed.
  Template read(const YamlNode& node, const Shape& shape, const Allowed* allowed) {
    if (shape.allowed) allowed = shape.allowed;
    if (is_plain_text(node, shape)) return start(Form::literal, node, shape, node.value);
    const size_t errors_before = findings_.count();
    auto result = node.kind == YamlKind::scalar     ? scalar(node, shape, allowed)
                  : node.kind == YamlKind::sequence ? sequence(node, shape, allowed)
                                                    : mapping(node, shape, allowed);
    if (result) {
      result->is_valid = findings_.count() == errors_before;
      return std::move(*result);
    }
    if (result.error().span.line == 0) result.error().span = node.span;
    findings_.error(std::move(result).error(), node.text.contains("${{") ? Topic::expression : Topic::schema);
    return {.is_valid = false};
  }

 private:
  Template start(Form form, const YamlNode& node, const Shape& shape, const json::Value& literal = {}) const {
    return {.form = form,
            .span = node.span,
            .file = file_,
            .shape = &shape,
            .text = node.text,
            .literal = literal};
  }

  Result<Template> scalar(const YamlNode& node, const Shape& shape, const Allowed* allowed) {
    auto result = start(Form::expression, node, shape);
    auto value = node.value;
    if (node.text.contains("${{")) {
      result.expressions = TRY(embedded(node, allowed));
      if (!is_escaped_text(result)) {
        if (!allowed) return no_expression_here();
        if (shape.condition) warn_if_always_true(result);
        return result;
      }
      value = result.expressions[0].tree.value;
      result.text = value.string();
      result.expressions.clear();
    }
    result.literal = TRY(fit_scalar(shape, value));
    if (shape.condition && allowed) return bare_condition(node, std::move(result), *allowed);
    result.form = Form::literal;
    return result;
  }

  Result<std::vector<Embedded>> embedded(const YamlNode& node, const Allowed* allowed) {
    TRY(check_budget());
    static const Allowed nothing;
    std::vector<Error> errors;
    auto expressions = parse_embedded(node, allowed ? *allowed : nothing, errors);
    if (!allowed && (!expressions || !errors.empty())) return no_expression_here();
    for (auto& error : errors) findings_.error(std::move(error), Topic::expression);
    if (!expressions) return expressions;
    for (const auto& expression : *expressions) expression_nodes_ += count_nodes(expression.tree);
    return expressions;
  }

  Result<Template> bare_condition(const YamlNode& node, Template result, const Allowed& allowed) {
    TRY(check_budget());
    result.text = std::exchange(result.literal, {}).string();
    if (trim_space(result.text).empty()) return Template{};
    std::vector<Error> errors;
    result.expressions.push_back(parse_bare(node, result.text, allowed, errors));
    for (auto& error : errors) findings_.error(std::move(error), Topic::expression);
    expression_nodes_ += count_nodes(result.expressions[0].tree);
    return result;
  }

  Result<> check_budget() const {
    if (expression_nodes_ <= max_expression_nodes) return {};
    return fail("the expressions are too large, after expanding YAML aliases")
        .at({.line = 1, .column = 1})
        .help("evaluate a long expression once, in `env`");
  }

  static Failure no_expression_here() {
    return fail("GitHub does not allow an expression here").help("write a literal value");
  }

  void warn_if_always_true(const Template& condition) {
    const auto& last = condition.expressions.back();
    size_t covered = 0;
    for (const auto& expression : condition.expressions) covered += expression.length;
    if (covered == condition.text.size()) return;
    findings_.warning(
        span_of(last, last.tree),
        fail("the text around \"${{{{ }}}}\" makes this condition a string, which is always true")
            .help("remove the braces; the final line break of a YAML block also counts as text"),
        Topic::condition);
  }

  Result<Template> sequence(const YamlNode& node, const Shape& shape, const Allowed* allowed) {
    const auto* wanted = item_shape(shape);
    if (!wanted) return wrong_type(shape, "a list");
    auto result = start(Form::sequence, node, shape);
    result.items.reserve(node.children.size());
    for (const auto& child : node.children) {
      if (auto item = read(*child, *wanted, allowed)) result.items.push_back(std::move(item));
    }
    return result;
  }

  Result<Template> mapping(const YamlNode& node, const Shape& general, const Allowed* allowed) {
    if (!general.mapping) return wrong_type(general, "a mapping");
    const Shape& shape = general.variants.empty() ? general : choose_variant(general, node);
    auto result = start(Form::mapping, node, shape);
    result.entries.reserve(node.children.size() / 2);
    std::set<std::string> seen;
    bool has_computed_key = false;
    for (size_t i = 0; i < node.children.size(); i += 2) {
      auto entry = entry_with_key(*node.children[i], allowed);
      if (!entry.key) continue;
      const bool is_computed = entry.inserts || entry.key.form == Form::expression;
      has_computed_key |= is_computed;
      const Shape* wanted = is_computed ? (entry.inserts ? any_mapping() : any_value())
                                        : shape_for_key(general, shape, entry.key, seen);
      if (!wanted) continue;
      entry.value = read(*node.children[i + 1], *wanted, allowed);
      entry.value.key_span = entry.key.span;
      result.entries.push_back(std::move(entry));
    }
    if (!has_computed_key) report_missing_keys(node, general, shape, seen);
    return result;
  }

  Entry entry_with_key(const YamlNode& key, const Allowed* allowed) {
    static const auto text = shapes::string();
    if (!allowed || !is_insert(key.text)) return {.key = read(key, *text, allowed)};
    return {.key = start(Form::literal, key, *text), .inserts = true};
  }

  const Shape* shape_for_key(const Shape& general, const Shape& shape, const Template& key,
                             std::set<std::string>& seen) {
    const auto& name = key.literal.string();
    const Shape* wanted = value_shape(shape, name);
    if (!wanted && shape.ignores_other_keys) {
      findings_.warning(
          key.span,
          fail("GitHub ignores the key {} here", quote(name))
              .help("{}", shape.properties.empty()
                              ? "this event has no filters; test a value such as `github.ref` in a job's `if`"
                              : unknown_key(shape, name).error().help),
          is_filter(name) ? Topic::ignored_filter : Topic::event);
    } else if (!wanted) {
      findings_.error(key.span, misplaced_key(general, shape, name));
    } else if (!seen.insert(fold_case(name)).second) {
      findings_.error(key.span, duplicate_key(name));
      return nullptr;
    }
    return wanted;
  }

  void report_missing_keys(const YamlNode& node, const Shape& general, const Shape& shape,
                           const std::set<std::string>& seen) {
    for (const auto& property : shape.properties) {
      if (!property.required || seen.contains(fold_case(property.key))) continue;
      const auto leading = leading_keys(general);
      auto failure = missing_key(property.key);
      if (std::ranges::find(leading, property.key) != leading.end()) {
        failure = std::move(failure).help("add one of {}", list_of(leading, "or"));
      }
      findings_.error(node.span, std::move(failure));
    }
  }

  // The value of a computed key can have any shape at load time. It is validated when the key is evaluated.
  static const Shape* any_value() {
    static const auto shape = shapes::anything();
    return shape.get();
  }
  static const Shape* any_mapping() {
    static const auto shape = shapes::dictionary(shapes::anything());
    return shape.get();
  }

  Findings& findings_;
  std::shared_ptr<const std::string> file_;
  size_t expression_nodes_ = 0;
};

// Parses YAML, allowing for mistakes from copy and paste. A title line above the workflow is dropped with a
// warning, if the rest then parses as a mapping. In that case the returned tree points into `scratch`.
Result<Yaml> parse_allowing_paste_mistakes(const std::string& text, std::string& scratch,
                                           Findings& findings) {
  auto root = parse_yaml(text);
  if (root) return root;
  if (auto cause = explain_paste(text)) return std::unexpected(std::move(*cause));
  const auto title = find_title(text);
  if (!title) return root;

  const size_t offset = title->data() - text.data();
  scratch = std::string(text).erase(offset, title->size());
  auto rest = parse_yaml(scratch);
  if (!rest || (*rest)->kind != YamlKind::mapping) return root;
  Cursor place{text};
  place.skip_bytes(offset);
  findings.warning(place.span(),
                   fail("this line is not YAML; it looks like a title that was pasted with the workflow")
                       .help("remove the line, or start it with \"#\": GitHub would reject the file"),
                   Topic::title);
  return rest;
}

}  // namespace

Template read_document(std::string_view bytes, const Shape& schema, std::string& text, Findings& findings) {
  std::string scratch;
  const auto root = [&]() -> Result<Yaml> {
    text = TRY(decode_source(bytes));
    return parse_allowing_paste_mistakes(text, scratch, findings);
  }();
  if (root) return Reader(findings).read(**root, schema, nullptr);
  findings.error(root.error(), Topic::syntax);
  return {.is_valid = false};
}

Template take(Template& mapping, std::string_view key) {
  const auto found =
      std::ranges::find_if(mapping.entries, [&](const Entry& entry) { return entry.key.text == key; });
  return found == mapping.entries.end() ? Template{} : std::exchange(found->value, {});
}

Word word_of(const Template& scalar) { return {.text = scalar.text, .span = scalar.span}; }

std::vector<Word> words_of(const Template& source) {
  std::vector<Word> words;
  if (source.literal.is(json::Kind::string)) words.push_back(word_of(source));
  for (const auto& item : source.items) words.push_back(word_of(item));
  return words;
}

Output output_of(Entry entry) {
  return {.name = word_of(entry.key),
          .description = entry.value["description"].text,
          .value = take(entry.value, "value")};
}

}  // namespace wheelmill::workflow
