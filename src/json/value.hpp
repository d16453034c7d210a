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

// Immutable. Copies share their contents, so they are cheap and may be read from several threads.
class Value {
 public:
  Value() = default;
  template <std::same_as<bool> Bool>  // A template, so that no pointer turns into a boolean.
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

  // The contents. For a value of another kind: false, 0 or empty.
  bool boolean() const;
  double number() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;

  // An object's member; null when there is none.
  const Value& operator[](std::string_view key) const;

  // Exact, by contents. The expression language's `==` is expr::loosely_equal.
  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, double, std::shared_ptr<const std::string>, std::shared_ptr<const Array>,
               std::shared_ptr<const Object>>
      data_;
};

// Only the `env` context tells keys apart by their case.
enum class KeyCase { ignored, exact };

// Members in the order in which they were first set.
class Object {
 public:
  using Member = std::pair<std::string, Value>;

  Object() = default;
  explicit Object(KeyCase key_case) : key_case_(key_case) {}
  Object(std::initializer_list<Member> members);

  // Replaces the value of a key that is already there, which keeps its place and spelling.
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
  std::map<std::string, size_t> index_;  // Kept for large objects only.
  KeyCase key_case_ = KeyCase::ignored;
};

Value array_of(const Strings& items);
Value object_of(const StringMap& members, KeyCase key_case = KeyCase::ignored);

// "null", "a boolean", "an array" and so on, for messages.
std::string_view describe(Kind kind);

// As `${{ }}` puts it into text: null is empty, and containers are "Array" and "Object".
std::string to_text(const Value& value);
// NaN for containers, and for a string that is no number.
double to_number(const Value& value);

}  // namespace wheelmill::json
