// SHA-256, for cache keys and for the digests of files and artifacts.
//
// It uses OpenSSL, and so is not part of `base`: the agents for Windows and macOS are built without OpenSSL.
#pragma once

#include <openssl/sha.h>

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::hash {

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);
  std::string bytes() const;
  std::string hex() const;

 private:
  SHA256_CTX state_{};
};

std::string to_hex(std::string_view bytes);

// The 32 bytes of HMAC-SHA256.
std::string hmac(std::string_view key, std::string_view message);

// The SHA-256 of a whole file, in hex.
Result<std::string> hash_file(const std::string& path);

}  // namespace wheelmill::hash
