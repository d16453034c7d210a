#include "workflow/schema/shape.hpp"

#include <algorithm>

#include "base/suggestions.hpp"

namespace wheelmill::workflow {
namespace {

using json::Kind;

std::string describe(const Shape& shape) {
  Strings kinds;
  if (shape.string) kinds.push_back(shape.choices.empty() ? "a string" : list_of(shape.choices, "or"));
  if (shape.boolean) kinds.emplace_back("true or false");
  if (shape.number) kinds.emplace_back("a number");
  if (shape.item) kinds.emplace_back("a list");
  if (shape.mapping) kinds.emplace_back("a mapping");
  return kinds.empty() ? "nothing" : join(kinds, " or ");
}

Failure unexpected_string(const Shape& shape, std::string_view text) {
  auto failure = wrong_type(shape, "the string " + quote(text));
  if (!shape.number && !shape.boolean) return failure;
  return std::move(failure).help(
      "write numbers and booleans without quotes; in an expression, convert with fromJSON()");
}

ShapePointer make(Shape shape) { return std::make_shared<const Shape>(std::move(shape)); }

}  // namespace

const Shape* item_shape(const Shape& shape) { return shape.anything ? &shape : shape.item.get(); }

const Shape* value_shape(const Shape& shape, std::string_view key) {
  if (shape.anything) return &shape;
  const auto property = std::ranges::find(shape.properties, key, &Property::key);
  if (property != shape.properties.end()) return property->shape.get();
  return key.empty() ? nullptr : shape.other_values.get();
}

Result<json::Value> fit_scalar(const Shape& shape, const json::Value& scalar) {
  if (shape.anything || (shape.null && scalar.is(Kind::null)) ||
      (shape.boolean && scalar.is(Kind::boolean)) || (shape.number && scalar.is(Kind::number))) {
    return scalar;
  }
  auto value = scalar.is(Kind::string) ? scalar : json::to_text(scalar);
  const auto& text = value.string();
  if (text.empty() && (!shape.string || shape.non_empty)) return wrong_type(shape, "an empty value");
  if (!shape.string && !scalar.is(Kind::string)) return wrong_type(shape, text);
  if (!shape.string) return unexpected_string(shape, text);
  if (shape.choices.empty() || std::ranges::find(shape.choices, text) != shape.choices.end()) return value;
  return fail("{} is not a valid value here", quote(text))
      .help("{}", offer_choices(text, shape.choices, "choices"));
}

Failure wrong_type(const Shape& shape, std::string_view found) {
  return fail("expected {}, but found {}", describe(shape), found).help("use {} here", describe(shape));
}

Failure unknown_key(const Shape& shape, std::string_view key) {
  if (key.empty()) return fail("a key is empty").help("give the key a name");
  if (key == "<<") return fail("GitHub does not support YAML's merge key \"<<\"").help("write out each key");
  Strings keys;
  for (const auto& property : shape.properties) keys.emplace_back(property.key);
  std::ranges::sort(keys);
  return fail("unknown key {}", quote(key)).help("{}", offer_choices(key, keys, "keys here"));
}

Failure missing_key(std::string_view key) {
  return fail("the key {} is missing", quote(key)).help("add the key to the mapping that starts here");
}

Failure duplicate_key(std::string_view key) {
  return fail("the key {} is given twice", quote(key))
      .help("remove one; keys are case-insensitive on GitHub");
}

namespace shapes {

ShapePointer anything() { return make({.mapping = true, .anything = true}); }
ShapePointer null() { return make({.null = true}); }
ShapePointer boolean() { return make({.boolean = true}); }
ShapePointer number() { return make({.number = true}); }
ShapePointer string() { return make({.string = true}); }
ShapePointer word() { return make({.string = true, .non_empty = true}); }
ShapePointer choice(Strings choices) { return make({.string = true, .choices = std::move(choices)}); }
ShapePointer sequence(ShapePointer item) { return make({.item = std::move(item)}); }
ShapePointer words() { return either(word(), sequence(word())); }
ShapePointer dictionary(ShapePointer values) { return record({}, std::move(values)); }

ShapePointer condition(const expr::Allowed& allowed) {
  return make({.string = true, .condition = true, .allowed = &allowed});
}

ShapePointer record(std::vector<Property> properties, ShapePointer other_values) {
  return make(
      {.mapping = true, .properties = std::move(properties), .other_values = std::move(other_values)});
}

ShapePointer tolerant_record(std::vector<Property> properties) {
  return make(
      {.null = true, .mapping = true, .properties = std::move(properties), .ignores_other_keys = true});
}

ShapePointer variants(std::vector<ShapePointer> records) {
  return make({.mapping = true, .variants = std::move(records)});
}

ShapePointer either(const ShapePointer& first, const ShapePointer& second) {
  Shape both = *second;
  both.null |= first->null;
  both.boolean |= first->boolean;
  both.number |= first->number;
  if (first->string) {
    both.string = true;
    both.non_empty = first->non_empty;
    both.choices = first->choices;
  }
  if (first->item) both.item = first->item;
  return make(std::move(both));
}

ShapePointer with(const expr::Allowed& allowed, const ShapePointer& shape) {
  Shape result = *shape;
  result.allowed = &allowed;
  return make(std::move(result));
}

Property required(std::string_view key, ShapePointer shape) {
  return {.key = key, .shape = std::move(shape), .required = true};
}

}  // namespace shapes
}  // namespace wheelmill::workflow
