// A file on its way into a release or the package index.
#pragma once

#include "compile/sha256.hpp"
#include "store/publisher.hpp"

namespace wheelmill::forge {

// What the publisher has not taken is removed with this object.
class Incoming {
 public:
  static Result<Incoming> open(store::Publisher& publisher);

  Result<> add(std::string_view bytes);
  // With its size, hash and file.
  store::Asset asset(std::string name) const;

 private:
  Incoming(TemporaryFolder folder, Fd file) : folder_(std::move(folder)), file_(std::move(file)) {}

  TemporaryFolder folder_;
  Fd file_;
  compile::Sha256 hash_;
  uint64_t size_ = 0;
};

}  // namespace wheelmill::forge
