// The hashes that a RECORD holds.
#pragma once

#include <openssl/sha.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::wheel {

enum class Algorithm { none, sha256, sha384, sha512 };

// Of a hash such as "sha256=…"; `none` for any other than these.
Algorithm algorithm_of(std::string_view hash);

class Digest {
 public:
  explicit Digest(Algorithm algorithm);
  Digest& add(std::string_view bytes);
  // As in a RECORD: the algorithm's name, "=", and URL-safe base64 without padding.
  std::string text() const;

 private:
  Algorithm algorithm_;
  hash::Sha256 narrow_;
  SHA512_CTX wide_{};
};

// Hashes on a thread of its own. Most of a wheel is often one library, which one thread must inflate.
class BackgroundDigest {
 public:
  explicit BackgroundDigest(Digest& digest);
  // The digest has all the bytes once this is gone.
  ~BackgroundDigest();
  void add(std::string_view bytes);

 private:
  struct Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace wheelmill::wheel
