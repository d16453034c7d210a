// The names through which code could use Python, and the test of whether a declaration mentions one.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "compile/key/declarations.hpp"

namespace wheelmill::compile {

// How a word is used, judged by the tokens next to it.
enum class WordUse { plain, member, as_namespace };
WordUse use_of_word(const Declaration& declaration, size_t index);

class PythonNames {
 public:
  // Adds the names of a declaration in Python's or pybind11's headers, outside the namespace pybind11.
  // Returns false if its name is an ordinary word, such as `digit`, that libraries also use for their own
  // variables.
  bool add_from_python(const Declaration& declaration);
  // Adds the names of one of torch's declarations that uses Python.
  void add_from_torch(const Declaration& declaration);

  // Whether the project's code may reach Python through this word.
  bool matters_in_project(std::string_view word, WordUse use) const;
  // Returns the first word through which a library's declaration uses Python, among its first `count` tokens.
  // torch may hold pointers to PyObject, because it declares that type without Python.h too.
  const PlacedToken* first_use(const Declaration& declaration, size_t count, bool is_torch) const;

 private:
  enum class Kind { declared, a_namespace, member, ordinary_word };
  bool matters_in_library(std::string_view word, WordUse use) const;

  std::unordered_map<std::string_view, Kind> names_{{"pybind11", Kind::a_namespace}};
};

}  // namespace wheelmill::compile
