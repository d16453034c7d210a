// A JSON value in memory. The values of GitHub's expression language are the same, so the keys of an object
// ignore case by default, as GitHub's do.
//
//   Value job = Object{{"status", "success"}, {"ports", Array{80, 443}}};
//   job["status"].string();
#pragma once

#include <concepts>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::json {

class Object;
class Value;
using Array = std::vector<Value>;

enum class Kind { null, boolean, number, string, array, object };

// A value is immutable. Copies share their contents, so copying is cheap and several threads may read them.
class Value {
 public:
  Value() = default;
  template <std::same_as<bool> Bool>  // A template, so that a pointer does not convert to a boolean.
  Value(Bool boolean) : data_(boolean) {}
  template <class Number>
    requires(std::is_arithmetic_v<Number> && !std::same_as<Number, bool>)
  Value(Number number) : data_(static_cast<double>(number)) {}
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  Value(Array items);
  Value(Object members);

  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the variant always holds a value.
  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_primitive() const { return !is(Kind::array) && !is(Kind::object); }

  // These return false, 0 or an empty value if the value is of another kind.
  bool boolean() const;
  double number() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;

  // Returns an object's member, or a null value if there is no such member.
  const Value& operator[](std::string_view key) const;

  // Compares the contents exactly. For the `==` of the expression language, see expr::loosely_equal.
  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, double, std::shared_ptr<const std::string>, std::shared_ptr<const Array>,
               std::shared_ptr<const Object>>
      data_;
};

// Only the `env` context has case-sensitive keys.
enum class KeyCase { ignored, exact };

// Keeps its members in the order in which they were first set.
class Object {
 public:
  using Member = std::pair<std::string, Value>;

  Object() = default;
  explicit Object(KeyCase key_case) : key_case_(key_case) {}
  Object(std::initializer_list<Member> members);

  // If the key exists, only its value is replaced. The key keeps its position and spelling.
  void set(std::string key, Value value);
  const Value* find(std::string_view key) const;

  size_t size() const { return members_.size(); }
  bool empty() const { return members_.empty(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }

 private:
  size_t position(std::string_view key) const;
  std::string index_key(std::string_view key) const;

  std::vector<Member> members_;
  std::map<std::string, size_t> index_;  // Only large objects have an index.
  KeyCase key_case_ = KeyCase::ignored;
};

Value array_of(const Strings& items);
Value object_of(const StringMap& members, KeyCase key_case = KeyCase::ignored);

// "null", "a boolean", "an array" and so on, for messages.
std::string_view describe(Kind kind);

// Converts a value to text as `${{ }}` does: null is empty, and containers are "Array" and "Object".
std::string to_text(const Value& value);
// Returns NaN for a container, and for a string that is not a number.
double to_number(const Value& value);

}  // namespace wheelmill::json
