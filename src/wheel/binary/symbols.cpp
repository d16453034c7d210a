#include "wheel/binary/symbols.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/bytes.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// Returns the symbol from its outermost name onwards. Skips the prefixes for vtables, guard variables,
// thunks, nesting and qualifiers.
std::string_view outermost_name(std::string_view symbol) {
  if (!take_prefix(symbol, "_Z")) return {};
  if (starts_with_any(symbol, {"Th", "Tv"})) symbol = slice(symbol, symbol.find("_N") + 1);
  if (starts_with_any(symbol, {"T", "GV"})) symbol = slice(symbol, 2);
  return slice(symbol, symbol.find_first_not_of("ZNKVROP"));
}

}  // namespace

std::optional<bool> cxx11_abi_of(std::string_view symbol) {
  if (!take_prefix(symbol, "_Z")) return std::nullopt;
  if (symbol.contains("St7__cxx11") || symbol.contains("B5cxx11")) return true;
  // The old std::string is mangled as "Ss". Identifiers may contain those letters too, so each is skipped by
  // its length prefix.
  while (!symbol.empty()) {
    if (symbol.starts_with("Ss")) return false;
    if (is_digit(symbol[0])) {
      const auto digits = take_digits(symbol);
      // Not every number is a length: "S2_" refers to an earlier type, and "Li3E" is a value.
      const bool is_length = !symbol.starts_with('E') || symbol.size() < 2 || symbol[1] >= 'a';
      if (is_length && (!symbol.starts_with('_') || symbol.starts_with("__"))) {
        symbol = slice(symbol, small_number(digits));
      }
    } else {
      symbol.remove_prefix(1);
    }
  }
  return std::nullopt;
}

bool is_torch_symbol(std::string_view symbol) {
  const auto name = outermost_name(symbol);
  return starts_with_any(name,
                         {"3c10", "4c10d", "2at", "5torch", "6caffe2", "8pybind116detail11type_casterI"}) ||
         starts_with_any(slice(name, name.find_first_not_of("0123456789")), {"THP"}) ||
         symbol.starts_with("THP") || is_stable_torch_symbol(symbol);
}

bool is_stable_torch_symbol(std::string_view symbol) {
  return starts_with_any(symbol, {"aoti_torch_", "torch_"});
}

bool is_own_cxx_symbol(std::string_view symbol) {
  const auto name = outermost_name(symbol);
  return !name.empty() && is_digit(name[0]) &&
         !starts_with_any(name, {"9__gnu_cxx", "10__cxxabiv1", "11__gnu_debug"});
}

std::string demangled(const std::string& symbol) {
  // Skip very complex symbols, because each reference to an earlier type can double the demangled length.
  if (!symbol.starts_with("_Z") || symbol.size() > 1000 || std::ranges::count(symbol, '_') > 30)
    return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  return replace_all(text.get(), "basic_string<char, std::char_traits<char>, std::allocator<char> >",
                     "string");
}

}  // namespace wheelmill::wheel
