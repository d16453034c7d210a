#include "wheel/digest.hpp"

#include <fcntl.h>

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace wheelmill::wheel {

Algorithm algorithm_of(std::string_view hash) {
  if (hash.starts_with("sha256=")) return Algorithm::sha256;
  if (hash.starts_with("sha384=")) return Algorithm::sha384;
  return hash.starts_with("sha512=") ? Algorithm::sha512 : Algorithm::none;
}

Digest::Digest(Algorithm algorithm) : algorithm_(algorithm) {
  (algorithm == Algorithm::sha384 ? SHA384_Init : SHA512_Init)(&wide_);
}

Digest& Digest::add(std::string_view bytes) {
  if (algorithm_ == Algorithm::sha256) {
    narrow_.add(bytes);
  } else if (algorithm_ != Algorithm::none) {
    SHA512_Update(&wide_, bytes.data(), bytes.size());
  }
  return *this;
}

std::string Digest::text() const {
  if (algorithm_ == Algorithm::none) return {};
  std::string bytes = narrow_.bytes();
  if (algorithm_ != Algorithm::sha256) {
    auto state = wide_;
    bytes.resize(state.md_len);
    SHA512_Final(reinterpret_cast<unsigned char*>(bytes.data()), &state);
  }
  const auto encoded = replace_all(replace_all(to_base64(bytes), "+", "-"), "/", "_");
  return fmt::format("sha{}={}", bytes.size() * 8, encoded.substr(0, encoded.find('=')));
}

Result<std::string> hash_file(const std::string& path) {
  const auto file = TRY(open_file(path, O_RDONLY));
  compile::Sha256 hash;
  std::string buffer(size_t{256} << 10, '\0');
  while (const size_t count = TRY(read_some(file.get(), buffer))) hash.add({buffer.data(), count});
  return hash.hex();
}

}  // namespace wheelmill::wheel
