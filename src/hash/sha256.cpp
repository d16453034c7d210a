#include "hash/sha256.hpp"

#include <fcntl.h>

#include "base/files.hpp"

namespace wheelmill::hash {

Sha256::Sha256() { SHA256_Init(&state_); }

Sha256& Sha256::add(std::string_view bytes) {
  SHA256_Update(&state_, bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::bytes() const {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  auto state = state_;
  SHA256_Final(reinterpret_cast<unsigned char*>(digest.data()), &state);
  return digest;
}

std::string Sha256::hex() const { return to_hex(bytes()); }

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

// OpenSSL's own HMAC would link its providers, which take megabytes.
std::string hmac(std::string_view key, std::string_view message) {
  auto block = key.size() > SHA256_CBLOCK ? Sha256().add(key).bytes() : std::string(key);
  block.resize(SHA256_CBLOCK);
  const auto padded = [&](int pad) {
    auto mixed = block;
    for (char& byte : mixed) byte = static_cast<char>(byte ^ pad);
    return Sha256().add(mixed);
  };
  return padded(0x5c).add(padded(0x36).add(message).bytes()).bytes();
}

Result<std::string> hash_file(const std::string& path) {
  const auto file = TRY(open_file(path, O_RDONLY));
  Sha256 hash;
  std::string buffer(size_t{256} << 10, '\0');
  while (const size_t count = TRY(read_some(file.get(), buffer))) hash.add({buffer.data(), count});
  return hash.hex();
}

}  // namespace wheelmill::hash
