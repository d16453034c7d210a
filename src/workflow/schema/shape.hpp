// The building block of schemas. A Shape describes which values GitHub allows at one place in a file. The
// same Shape validates a literal value at load time and an expression's result at run time, so both follow
// the same rules.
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
  // The allowed scalar types. If strings are allowed, a scalar of a type that is not allowed is converted to
  // a string.
  bool null = false;
  bool boolean = false;
  bool number = false;
  bool string = false;
  bool non_empty = false;
  Strings choices;

  ShapePointer item;  // If set, a sequence of these items is allowed.

  bool mapping = false;
  std::vector<Property> properties;
  ShapePointer other_values;           // If set, keys outside `properties` are allowed, with these values.
  bool ignores_other_keys = false;     // Unknown keys are dropped with a warning, as GitHub ignores them.
  std::vector<ShapePointer> variants;  // Alternative mappings. The required keys decide which one applies.

  bool anything = false;
  bool condition = false;  // The value is an expression even without `${{ }}`.
  // The contexts and functions that expressions may use in this value and its children. Null inherits the
  // parent's setting. If no ancestor has a setting, expressions are not allowed.
  const expr::Allowed* allowed = nullptr;
};

// The shape of a sequence's items, or of a key's value. Null if `shape` allows no such item or key.
const Shape* item_shape(const Shape& shape);
const Shape* value_shape(const Shape& shape, std::string_view key);

// Validates a scalar, and converts it to a string if the shape requires that. For this function and the four
// below, the caller must add the position in the file to the error.
Result<json::Value> fit_scalar(const Shape& shape, const json::Value& scalar);
Failure wrong_type(const Shape& shape, std::string_view found);
Failure unknown_key(const Shape& shape, std::string_view key);
Failure missing_key(std::string_view key);
Failure duplicate_key(std::string_view key);

// Helper functions for writing schemas.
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
// Allows both shapes. They must allow different types of value, and only `second` may allow a mapping.
ShapePointer either(const ShapePointer& first, const ShapePointer& second);
ShapePointer with(const expr::Allowed& allowed, const ShapePointer& shape);
Property required(std::string_view key, ShapePointer shape);

}  // namespace shapes
}  // namespace wheelmill::workflow
