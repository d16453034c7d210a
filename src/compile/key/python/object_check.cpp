#include "compile/key/python/object_check.hpp"

#include <algorithm>
#include <cctype>

#include "compile/key/lexer.hpp"
#include "compile/key/python/headers.hpp"

namespace wheelmill::compile {
namespace {

// An object keeps each symbol's name between two NUL bytes.
std::string_view python_symbol_in(std::string_view object) {
  using namespace std::string_view_literals;
  for (const auto start : {"\0Py"sv, "\0_Py"sv}) {
    for (size_t at = object.find(start); at != std::string_view::npos; at = object.find(start, at + 1)) {
      const auto name = object.substr(at + 1, object.find('\0', at + 1) - at - 1);
      // Machine code contains a few such letters by chance, but rarely this many.
      constexpr size_t shortest_name = 7;
      if (name.size() >= shortest_name && has_python_prefix(name) &&
          std::ranges::all_of(name, is_word_character))
        return name;
    }
  }
  return {};
}

// g++ numbers the unnamed types of a file, including those in Python's headers. A mangled name has
// "10._anon_160", or "5._160" before g++ 10.
bool has_numbered_type(std::string_view object) {
  const auto is_digit_at = [&](size_t at) {
    return at < object.size() && std::isdigit(static_cast<unsigned char>(object[at])) != 0;
  };
  for (size_t at = object.find("._"); at != std::string_view::npos; at = object.find("._", at + 1)) {
    const bool has_length = at > 0 && is_digit_at(at - 1);
    if (has_length &&
        (object.substr(at + 2).starts_with("anon_") || (is_digit_at(at + 2) && is_digit_at(at + 3))))
      return true;
  }
  return false;
}

}  // namespace

std::string python_trace_in(std::string_view object, bool is_from_nvcc) {
  // pybind11 3 has a static table of functions, which only nvcc with an optimising host compiler removes.
  if (object.contains("pybind11")) {
    return is_from_nvcc ? "its object has pybind11's code; if the file does not use pybind11, set "
                          "NVCC_APPEND_FLAGS=-O2"
                        : "its object has pybind11's code";
  }
  if (const auto symbol = python_symbol_in(object); !symbol.empty())
    return "its object refers to " + std::string(symbol);
  return has_numbered_type(object)
             ? "its object names an unnamed type by a number that depends on Python's headers"
             : "";
}

}  // namespace wheelmill::compile
