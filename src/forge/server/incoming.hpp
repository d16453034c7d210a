// Receives an upload for a release or the package index. The file is hashed while it is written to a staging
// directory, so an incomplete upload is never published.
#pragma once

#include "hash/sha256.hpp"
#include "store/releases/publisher.hpp"

namespace wheelmill::forge {

// The destructor removes the file, unless the publisher has taken it.
class Incoming {
 public:
  static Result<Incoming> open(store::Publisher& publisher);

  Result<> add(std::string_view bytes);
  // Returns an asset with its size, hash and file path filled in.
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
