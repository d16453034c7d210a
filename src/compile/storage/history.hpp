// Why each source file was last compiled and not reused.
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
  std::string source;  // Relative to its project.
  int64_t time = 0;    // In seconds since 1970.
  Strings reasons;

  static auto fields(auto& self) { return std::tie(self.source, self.time, self.reasons); }
};

// Compares the compile with the most similar of the file's earlier ones.
void note_compiled(Storage& storage, const std::string& source, const std::string& key,
                   const Ingredients& ingredients);
void note_uncached(Storage& storage, const std::string& source, const std::string& reason);

// The latest first, and at most `most`. `name` is a path, or the end of one; an empty one matches all.
Result<std::vector<Explanation>> explain(const std::string& objects, const std::string& name, size_t most);

}  // namespace wheelmill::compile
