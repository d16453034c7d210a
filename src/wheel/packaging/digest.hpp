// Computes the file hashes in a wheel's RECORD. RECORD may use a different SHA-2 algorithm for each file, so
// the algorithm is chosen at run time.
#pragma once

#include <openssl/sha.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::wheel {

enum class Algorithm { none, sha256, sha384, sha512 };

// Returns the algorithm of a hash such as "sha256=…", or `none` if it is not supported.
Algorithm algorithm_of(std::string_view hash);

class Digest {
 public:
  explicit Digest(Algorithm algorithm);
  Digest& add(std::string_view bytes);
  // Returns the hash in RECORD's format: the algorithm's name, "=", and URL-safe base64 without padding.
  std::string text() const;

 private:
  Algorithm algorithm_;
  hash::Sha256 sha256_;
  SHA512_CTX sha512_{};
};

// Hashes on a separate thread. One library is often most of a wheel, and only one thread can decompress it,
// so this takes work off that thread.
class BackgroundDigest {
 public:
  explicit BackgroundDigest(Digest& digest);
  // Waits until all added bytes have been hashed.
  ~BackgroundDigest();
  void add(std::string_view bytes);

 private:
  struct Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace wheelmill::wheel
