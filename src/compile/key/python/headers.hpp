// Sorts the files of a compile by how they relate to Python, and finds uses of Python's macros.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "compile/key/preprocessed.hpp"

namespace wheelmill::compile {

enum class HeaderKind {
  python,    // In the directory of Python.h.
  pybind11,  // Its bytes are the same for every Python, but its preprocessed text is not.
  torch,     // Some of these declare torch's Python bindings.
  system,
  other,  // The project's own files, and any other library.
};

class PythonHeaders {
 public:
  // Returns nothing if the compile does not read Python.h. The first file must be the source.
  static std::optional<PythonHeaders> find(const std::vector<NamedFile>& files);

  HeaderKind kind_of(const std::string& path, bool is_system) const;

 private:
  std::string source_;
  std::string directory_;  // With a final slash.
};

// Whether a name has one of the prefixes that Python and pybind11 reserve, as PyObject and PY_VERSION do.
bool has_python_prefix(std::string_view name);

// A place where a file of the kind `other` names a macro of Python or pybind11.
struct MacroUse {
  std::string name;
  bool is_directive = false;  // As in #if. Any other line counts only if the preprocessor kept it.
};
// By the file's path and the line.
using MacroUses = std::map<std::string, std::map<uint32_t, MacroUse>>;

// Reads the files themselves, because preprocessed text no longer has the names of macros.
Result<MacroUses> find_macro_uses(const PythonHeaders& headers, const std::vector<NamedFile>& files);

}  // namespace wheelmill::compile
