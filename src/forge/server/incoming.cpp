#include "forge/server/incoming.hpp"

#include <fcntl.h>

namespace wheelmill::forge {

Result<Incoming> Incoming::open(store::Publisher& publisher) {
  auto directory = TRY(publisher.stage());
  auto file = TRY(open_file(directory.path() + "/file", O_WRONLY | O_CREAT));
  return Incoming(std::move(directory), std::move(file));
}

Result<> Incoming::add(std::string_view bytes) {
  size_ += bytes.size();
  hash_.add(bytes);
  return write_all(file_.get(), bytes);
}

store::Asset Incoming::asset(std::string name) const {
  return {.name = std::move(name), .size = size_, .sha256 = hash_.hex(), .file = directory_.path() + "/file"};
}

}  // namespace wheelmill::forge
