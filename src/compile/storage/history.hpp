// Records why each source file was last compiled instead of reused, for `wheelmill cache explain`.
//
// A key is only a digest, so it cannot show what changed. The history keeps the ingredients of each file's
// last few compiles, and compares each new compile with them.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.hpp"
#include "compile/key/ingredients.hpp"
#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

struct Explanation {
  std::string source;  // The source file's path in its project.
  int64_t time = 0;    // In seconds since 1970.
  Strings reasons;

  static auto fields(auto& self) { return std::tie(self.source, self.time, self.reasons); }
};

// Records a cache miss and returns its reasons. They are its differences from the file's most similar earlier
// compile.
Strings note_compiled(Storage& storage, const std::string& source, const std::string& key,
                      const Ingredients& ingredients, const std::string& python_use = {});
void note_uncached(Storage& storage, const std::string& source, const std::string& reason);

// Returns at most `max_count` explanations, with the latest first. `name` is a path or the end of a path. An
// empty name matches every file.
Result<std::vector<Explanation>> explain(const std::string& objects, const std::string& name,
                                         size_t max_count);

}  // namespace wheelmill::compile
