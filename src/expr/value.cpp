#include "expr/value.hpp"

#include <cmath>

#include "base/unicode.hpp"

namespace wheelmill::expr {

bool is_truthy(const Value& value) {
  switch (value.kind()) {
    case Kind::null: return false;
    case Kind::boolean: return value.boolean();
    case Kind::number: return value.number() != 0 && !std::isnan(value.number());
    case Kind::string: return !value.string().empty();
    default: return true;
  }
}

bool loosely_equal(const Value& a, const Value& b) {
  if (a.kind() == b.kind()) {
    if (a.is(Kind::string)) return equal_folded(a.string(), b.string());
    if (a.is(Kind::array)) return &a.array() == &b.array();
    if (a.is(Kind::object)) return &a.object() == &b.object();
  }
  return to_number(a) == to_number(b);
}

bool loosely_less(const Value& a, const Value& b) {
  if (a.is(Kind::string) && b.is(Kind::string)) return fold_case(a.string()) < fold_case(b.string());
  return to_number(a) < to_number(b);
}

}  // namespace wheelmill::expr
