// Hashes a preprocessor's output without the parts that depend on Python, if nothing else uses those parts.
//
// Most PyTorch extensions include <torch/extension.h> in every file, and so read Python.h although they never
// use it. Their objects are the same for every Python, but their preprocessed text is not.
//
// The text is split into declarations. Those of Python and pybind11 are left out, and so is each of torch's
// that mentions a name which was left out. Any other declaration that mentions such a name fails the check.
// The check compares names and runs no front end, so it also fails for some files that could be shared.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "compile/key/python/headers.hpp"
#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

struct TextWithoutPython {
  std::string digest;
  Strings files;  // The files whose positions are in the digest, in order. Every Python has the same list.
};

// `files` are the files that the text names. An error says which line uses Python.
Result<TextWithoutPython> hash_without_python(std::string_view text, const std::vector<NamedFile>& files,
                                              const PythonHeaders& headers, const MacroUses& macro_uses,
                                              const PathMap& paths);

// Returns "csrc/a.cu:12 uses PyObject".
std::string describe_use(const std::string& path, uint32_t line, std::string_view name, const PathMap& paths);

}  // namespace wheelmill::compile
