// Helps tests give intact or damaged bytes to code that reads from a file descriptor.
#pragma once

#include <fcntl.h>

#include "support/support.hpp"

namespace wheelmill {

class ScratchFile {
 public:
  // Replaces the file's contents, and opens it for reading and writing.
  Fd holding(std::string_view bytes) {
    must(write_file(path_, bytes));
    return must(open_file(path_, O_RDWR));
  }
  const std::string& path() const { return path_; }

 private:
  TemporaryDirectory directory_ = must(TemporaryDirectory::create());
  std::string path_ = directory_.path() + "/file";
};

// Overwrites a few random places. Only for use inside a RapidCheck property.
inline std::string damaged(std::string bytes) {
  for (int left = *rc::gen::inRange(1, 6); left > 0; --left) {
    const auto at = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()));
    const auto count = std::min(*rc::gen::element<size_t>(1, 1, 4, 8), bytes.size() - at);
    bytes.replace(at, count, count, *rc::gen::element<char>(0, 1, 0x40, 0x7f, -1));
  }
  return bytes;
}

}  // namespace wheelmill
