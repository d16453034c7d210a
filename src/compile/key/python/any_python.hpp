// Collects the part of a key that is the same for every Python, from one preprocessor pass after another.
// unused_python.hpp explains the check that makes this safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compile/key/key.hpp"
#include "compile/key/python/headers.hpp"

namespace wheelmill::compile {

class AnyPythonText {
 public:
  // The plan must outlive this object.
  explicit AnyPythonText(const Plan& plan) : plan_(plan) {}

  // Also fills in the pass's own fields for this.
  void add_pass(PassOutput& pass);
  bool reads_python() const { return headers_.has_value(); }

  // Hashes the passes, and the bytes of the files that every Python reads. Returns the indexes of those files
  // in the key. An error says why the object depends on the Python version.
  Result<std::vector<uint64_t>> finish(const Key& key, Hasher& hasher) const;

 private:
  Result<> add_pass_without_python(PassOutput& pass, const PythonHeaders& headers);

  const Plan& plan_;
  std::optional<PythonHeaders> headers_;
  std::optional<Error> use_;
  Strings digests_;  // One for each pass.
  Strings files_;    // The files of all passes, with repeats.
};

}  // namespace wheelmill::compile
