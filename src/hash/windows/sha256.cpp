// Implements Sha256 with the system's own library.
#include "hash/sha256.hpp"

#include "base/windows/win32.hpp"
// clang-format off: bcrypt.h needs windows.h.
#include <bcrypt.h>
// clang-format on

#include <cstdlib>

namespace wheelmill::hash {
namespace {

// A digest that is wrong could become a wrong cache hit.
void require(NTSTATUS status) {
  if (status != 0) std::abort();
}

BCRYPT_ALG_HANDLE algorithm() {
  static auto* const opened = [] {
    BCRYPT_ALG_HANDLE handle = nullptr;
    require(BCryptOpenAlgorithmProvider(&handle, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    return handle;
  }();
  return opened;
}

}  // namespace

Sha256State::Sha256State() { require(BCryptCreateHash(algorithm(), &handle, nullptr, 0, nullptr, 0, 0)); }

Sha256State::Sha256State(const Sha256State& other) {
  require(BCryptDuplicateHash(other.handle, &handle, nullptr, 0, 0));
}

Sha256State::~Sha256State() { BCryptDestroyHash(handle); }

Sha256::Sha256() = default;

Sha256& Sha256::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, size_t{1} << 30);
    require(BCryptHashData(state_.handle, reinterpret_cast<UCHAR*>(const_cast<char*>(piece.data())),
                           piece.size(), 0));
    bytes.remove_prefix(piece.size());
  }
  return *this;
}

std::string Sha256::bytes() const {
  std::string digest(sha256_bytes, '\0');
  const auto state = state_;
  require(BCryptFinishHash(state.handle, reinterpret_cast<UCHAR*>(digest.data()), digest.size(), 0));
  return digest;
}

}  // namespace wheelmill::hash
