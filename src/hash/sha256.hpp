// SHA-256, for cache keys and for the digests of files and artifacts.
//
// It uses OpenSSL, or on Windows the system's library. It is not part of `base`, because the agent for macOS
// is built without either.
#pragma once

#ifndef _WIN32
#include <openssl/sha.h>
#endif

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::hash {

inline constexpr size_t sha256_bytes = 32;

#ifdef _WIN32
struct Sha256State {
  Sha256State();
  Sha256State(const Sha256State& other);
  Sha256State& operator=(const Sha256State&) = delete;
  ~Sha256State();

  void* handle = nullptr;
};
#else
using Sha256State = SHA256_CTX;
#endif

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);
  std::string bytes() const;
  std::string hex() const;

 private:
  Sha256State state_{};
};

std::string to_hex(std::string_view bytes);

// The 32 bytes of HMAC-SHA256.
std::string hmac(std::string_view key, std::string_view message);

// The SHA-256 of a whole file, in hex.
Result<std::string> hash_file(const std::string& path);

}  // namespace wheelmill::hash
