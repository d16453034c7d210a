// What GitHub allows at one place in a file. The same shape judges what is written there and what an
// expression there gives.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "expr/value.hpp"

namespace wheelmill::workflow {

struct Shape;
using ShapePointer = std::shared_ptr<const Shape>;

struct Property {
  std::string_view key;
  ShapePointer shape;
  bool required = false;
};

struct Shape {
  // Scalars. Where a string is allowed and the scalar's own kind is not, it becomes one.
  bool null = false;
  bool boolean = false;
  bool number = false;
  bool string = false;
  bool non_empty = false;
  Strings choices;

  ShapePointer item;  // Allows a sequence.

  bool mapping = false;
  std::vector<Property> properties;
  ShapePointer other_values;           // Allows keys that are no property.
  bool tolerates_other_keys = false;   // GitHub ignores them, so they are dropped with a warning.
  std::vector<ShapePointer> variants;  // Kinds of mapping, told apart by their required keys.

  bool anything = false;
  bool condition = false;  // An expression even without `${{ }}`.
  // What expressions here and below may name. Null keeps the parent's; at the top, none is allowed.
  const expr::Allowed* allowed = nullptr;
};

// The shapes of the parts of a collection; null where there may be no such part.
const Shape* item_shape(const Shape& shape);
const Shape* value_shape(const Shape& shape, std::string_view key);

// The scalar as the shape takes it. These errors have no place yet.
Result<json::Value> fit_scalar(const Shape& shape, const json::Value& scalar);
Failure misfit(const Shape& shape, std::string_view found);
Failure unknown_key(const Shape& shape, std::string_view key);
Failure missing_key(std::string_view key);
Failure duplicate_key(std::string_view key);

// The words in which schemas are written.
namespace shapes {

ShapePointer anything();
ShapePointer null();
ShapePointer boolean();
ShapePointer number();
ShapePointer string();
ShapePointer word();  // A string that is not empty.
ShapePointer choice(Strings choices);
ShapePointer condition(const expr::Allowed& allowed);
ShapePointer sequence(ShapePointer item);
ShapePointer words();  // One word, or a sequence of them.
ShapePointer record(std::vector<Property> properties, ShapePointer other_values = {});
ShapePointer tolerant_record(std::vector<Property> properties);
ShapePointer dictionary(ShapePointer values);
ShapePointer variants(std::vector<ShapePointer> records);
// The two must allow different kinds of value, and only the second a mapping.
ShapePointer either(const ShapePointer& first, const ShapePointer& second);
ShapePointer with(const expr::Allowed& allowed, const ShapePointer& shape);
Property required(std::string_view key, ShapePointer shape);

}  // namespace shapes
}  // namespace wheelmill::workflow
