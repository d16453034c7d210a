#include "hash/sha256.hpp"

#include <fcntl.h>

#include "base/files.hpp"

namespace wheelmill::hash {

std::string Sha256::hex() const { return to_hex(bytes()); }

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

// OpenSSL's own HMAC would link its providers, which take megabytes.
std::string hmac(std::string_view key, std::string_view message) {
  constexpr size_t block_size = 64;
  auto block = key.size() > block_size ? Sha256().add(key).bytes() : std::string(key);
  block.resize(block_size);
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
