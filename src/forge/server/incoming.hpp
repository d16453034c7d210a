// A file on its way into a release or the package index.
#pragma once

#include "hash/sha256.hpp"
#include "store/releases/publisher.hpp"

namespace wheelmill::forge {

// What the publisher has not taken is removed with this object.
class Incoming {
 public:
  static Result<Incoming> open(store::Publisher& publisher);

  Result<> add(std::string_view bytes);
  // With its size, hash and file.
  store::Asset asset(std::string name) const;

 private:
  Incoming(TemporaryDirectory directory, Fd file)
      : directory_(std::move(directory)), file_(std::move(file)) {}

  TemporaryDirectory directory_;
  Fd file_;
  hash::Sha256 hash_;
  uint64_t size_ = 0;
};

}  // namespace wheelmill::forge
