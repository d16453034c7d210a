#include "json/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/numbers.hpp"
#include "base/unicode.hpp"

namespace wheelmill::json {
namespace {

constexpr size_t max_unindexed_members = 8;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T, class Variant>
const T& contents(const Variant& data) {
  static const T empty;
  const auto* pointer = std::get_if<std::shared_ptr<const T>>(&data);
  return pointer && *pointer ? **pointer : empty;
}

// A hexadecimal or octal number gives the 32 bits of a signed integer, so 0xFFFFFFFF is -1.
double parse_bits(std::string_view digits, int base) {
  const auto bits = parse_number<uint32_t>(digits, base);
  return bits ? static_cast<int32_t>(*bits) : not_a_number;
}

double parse_unsigned(std::string_view text) {
  if (text == "Infinity") return infinity;
  // Without this check, from_chars would accept "inf", "nan" and a second sign.
  if (text.find_first_of("0123456789.") != 0) return not_a_number;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end()) return not_a_number;
  if (error == std::errc()) return number;
  const bool is_tiny = text.contains('-') || (text.find_first_of("eE") == std::string_view::npos &&
                                              text.find('.') < text.find_first_of("123456789"));
  return is_tiny ? 0 : infinity;
}

double text_to_number(std::string_view text) {
  if (text.empty()) return 0;
  if (text.starts_with("0x")) return parse_bits(text.substr(2), 16);
  if (text.starts_with("0o")) return parse_bits(text.substr(2), 8);
  if (text.starts_with('-')) return -parse_unsigned(text.substr(1));
  return parse_unsigned(text.substr(text.starts_with('+') ? 1 : 0));
}

std::string number_text(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return number == 0 ? "0" : fmt::format("{:.15G}", number);
}

}  // namespace

Value::Value(std::string text) : data_(std::make_shared<const std::string>(std::move(text))) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(Array items) : data_(std::make_shared<const Array>(std::move(items))) {}
Value::Value(Object members) : data_(std::make_shared<const Object>(std::move(members))) {}

bool Value::boolean() const { return is(Kind::boolean) && std::get<bool>(data_); }
double Value::number() const { return is(Kind::number) ? std::get<double>(data_) : 0; }
const std::string& Value::string() const { return contents<std::string>(data_); }
const Array& Value::array() const { return contents<Array>(data_); }
const Object& Value::object() const { return contents<Object>(data_); }

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  const auto* member = object().find(key);
  return member ? *member : null;
}

bool Value::operator==(const Value& other) const {
  if (kind() != other.kind()) return false;
  switch (kind()) {
    case Kind::string: return string() == other.string();
    case Kind::array: return array() == other.array();
    case Kind::object:
      return std::equal(object().begin(), object().end(), other.object().begin(), other.object().end());
    default: return data_ == other.data_;
  }
}

Object::Object(std::initializer_list<Member> members) {
  for (const auto& [key, value] : members) set(key, value);
}

void Object::set(std::string key, Value value) {
  if (const size_t place = position(key); place < size()) {
    members_[place].second = std::move(value);
    return;
  }
  members_.emplace_back(std::move(key), std::move(value));
  if (size() <= max_unindexed_members) return;
  for (size_t i = index_.size(); i < size(); ++i) index_.emplace(index_key(members_[i].first), i);
}

const Value* Object::find(std::string_view key) const {
  const size_t place = position(key);
  return place < size() ? &members_[place].second : nullptr;
}

size_t Object::position(std::string_view key) const {
  if (!index_.empty()) {
    const auto found = index_.find(index_key(key));
    return found == index_.end() ? size() : found->second;
  }
  const auto has_key = [&](const Member& member) {
    return key_case_ == KeyCase::exact ? member.first == key : equal_folded(member.first, key);
  };
  return std::ranges::find_if(members_, has_key) - members_.begin();
}

std::string Object::index_key(std::string_view key) const {
  return key_case_ == KeyCase::exact ? std::string(key) : fold_case(key);
}

Value array_of(const Strings& items) { return Array(items.begin(), items.end()); }

Value object_of(const StringMap& members, KeyCase key_case) {
  Object object(key_case);
  for (const auto& [key, value] : members) object.set(key, value);
  return object;
}

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::null: return "null";
    case Kind::boolean: return "a boolean";
    case Kind::number: return "a number";
    case Kind::string: return "a string";
    case Kind::array: return "an array";
    case Kind::object: return "an object";
  }
  std::unreachable();
}

std::string to_text(const Value& value) {
  switch (value.kind()) {
    case Kind::null: return {};
    case Kind::boolean: return value.boolean() ? "true" : "false";
    case Kind::number: return number_text(value.number());
    case Kind::string: return value.string();
    case Kind::array: return "Array";
    case Kind::object: return "Object";
  }
  std::unreachable();
}

double to_number(const Value& value) {
  switch (value.kind()) {
    case Kind::null: return 0;
    case Kind::boolean: return value.boolean() ? 1 : 0;
    case Kind::number: return value.number();
    case Kind::string: return text_to_number(trim_space(value.string()));
    default: return not_a_number;
  }
}

}  // namespace wheelmill::json
