// gcc takes two `#pragma once` headers for one if they have the same bytes and were written in the same
// second. torch has a dozen such twins, so which of them a compile reads is the chance of an installation.
// They define nothing, and so a twin that is read after all is left out of the key.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace wheelmill::compile {

class DuplicateHeaders {
 public:
  // Takes the files of one pass as they are first read. True for a Python package's header that repeats one.
  bool repeats_one(const std::string& path);

 private:
  std::set<std::string> digests_;
};

// Whether a line of preprocessed text only opens or closes a namespace, or names a type.
bool is_idle(std::string_view line);

}  // namespace wheelmill::compile
