// A compact binary encoding of plain data, for the agent's messages and for cache entries. It needs no schema
// compiler and no library, so every agent can use it.
//
// Integers, enums and booleans are LEB128 varints. Strings, vectors and maps are a count followed by their
// items. An optional is a boolean followed by its value, and a variant is an index followed by its value. A
// struct's members are written in order, without names. The struct lists them like this:
//
//   static auto fields(auto& self) { return std::tie(self.name, self.size); }
//
// Any change to that list changes the encoding, so you must then raise the version of the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace wheelmill::codec {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

void put_number(std::string& out, uint64_t number);
std::optional<uint64_t> take_number(std::string_view& in);

// Appends the value to `out`.
template <class T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    put_number(out, static_cast<uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    put_number(out, value.size());
    out += value;
  } else if constexpr (is_a<T, std::optional>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (is_a<T, std::variant>) {
    put_number(out, value.index());
    std::visit([&](const auto& choice) { put(out, choice); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    put(out, value.first);
    put(out, value.second);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, T::fields(value));
  } else {
    put_number(out, value.size());
    for (const auto& item : value) put(out, item);
  }
}

// Reads a value from the front of `in`. Returns false if the bytes are truncated or malformed.
template <class T>
bool take(std::string_view& in, T& value) {
  if constexpr (is_a<T, std::pair>) {
    return take(in, value.first) && take(in, value.second);
  } else if constexpr (requires { T::fields(value); }) {
    return std::apply([&](auto&... field) { return (take(in, field) && ...); }, T::fields(value));
  } else {
    const auto number = take_number(in);
    if (!number) return false;
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(*number);
      return true;
    } else if constexpr (is_a<T, std::optional>) {
      value.reset();
      return *number == 0 || take(in, value.emplace());
    } else if constexpr (is_a<T, std::variant>) {
      return [&]<size_t... Index>(std::index_sequence<Index...>) {
        return ((*number == Index && take(in, value.template emplace<Index>())) || ...);
      }(std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (*number > in.size()) return false;
      value = in.substr(0, *number);
      in.remove_prefix(*number);
      return true;
    } else {
      if (*number > in.size()) return false;
      value.clear();
      for (uint64_t i = 0; i < *number; ++i) {
        if constexpr (requires { typename T::mapped_type; }) {
          std::pair<typename T::key_type, typename T::mapped_type> item;
          if (!take(in, item)) return false;
          value.insert(std::move(item));
        } else if (!take(in, value.emplace_back())) {
          return false;
        }
      }
      return true;
    }
  }
}

template <class T>
std::string encode(const T& value) {
  std::string out;
  put(out, value);
  return out;
}

// Returns nothing unless the bytes are exactly one T.
template <class T>
std::optional<T> decode(std::string_view in) {
  T value{};
  if (!take(in, value) || !in.empty()) return std::nullopt;
  return value;
}

}  // namespace wheelmill::codec
