// Keeps duplicate headers from changing the cache key.
//
// gcc treats two `#pragma once` headers as one file if they have the same bytes and were written in the same
// second. torch has a dozen such duplicates, so the timing of its installation decides which of them a
// compile reads. They define nothing, so a duplicate that is read can be left out of the key.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace wheelmill::compile {

class DuplicateHeaders {
 public:
  // Call this when a pass reads a file for the first time. Returns true if the file is a header of a Python
  // package, and has the same bytes as an earlier header.
  bool is_duplicate(const std::string& path);

 private:
  std::set<std::string> digests_;
};

// Whether a line of preprocessed text only opens or closes a namespace, or declares a type's name.
bool defines_nothing(std::string_view line);

// Whether the key is the same whether or not gcc skips this duplicate header. This reads the file itself.
bool is_harmless_duplicate(const std::string& path);

}  // namespace wheelmill::compile
