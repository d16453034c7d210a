// Implements Sha256 with OpenSSL.
#include "hash/sha256.hpp"

namespace wheelmill::hash {

Sha256::Sha256() { SHA256_Init(&state_); }

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(&state_, bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::bytes() const {
  std::string digest(sha256_bytes, '\0');
  auto state = state_;
  SHA256_Final(reinterpret_cast<unsigned char*>(digest.data()), &state);
  return digest;
}

}  // namespace wheelmill::hash
