#include "compile/hasher.hpp"

#include <fcntl.h>

#include <array>
#include <chrono>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "compile/storage/lease.hpp"

namespace wheelmill::compile {
namespace {

constexpr int64_t second_ns = 1'000'000'000;

// Returns blocks from the start, the middle and the end of a file. The first block holds a program's build
// id, which the linker derives from the program's whole contents.
Result<std::string> sample_of(const std::string& path, uint64_t size) {
  constexpr uint64_t blocks = 16;
  constexpr uint64_t block_size = 4096;
  if (size <= blocks * block_size) return read_file(path);
  const Fd file = TRY(open_file(path, O_RDONLY));
  std::string sample(blocks * block_size, '\0');
  for (uint64_t i = 0; i < blocks; ++i) {
    const uint64_t offset = (size - block_size) * i / (blocks - 1);
    if (read_at(file.get(), {&sample[i * block_size], block_size}, offset) == 0)
      return fail("cannot read {}", path);
  }
  return sample;
}

}  // namespace

Hasher& Hasher::add(std::string_view part) {
  const uint64_t size = part.size();
  sha_.add({reinterpret_cast<const char*>(&size), sizeof size}).add(part);
  return *this;
}

Hasher& Hasher::add_all(const Strings& parts) {
  add(std::to_string(parts.size()));
  for (const auto& part : parts) add(part);
  return *this;
}

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool identifies_contents(const FileIdentity& identity) {
  return identity.changed_ns % second_ns != 0 && identity.changed_ns < now_ns() - time_resolution_ns;
}

std::string identity_text(const FileIdentity& identity) {
  return codec::encode(std::array{identity.device, identity.inode, identity.size,
                                  static_cast<uint64_t>(identity.modified_ns),
                                  static_cast<uint64_t>(identity.changed_ns)});
}

Result<std::string> fingerprint(const std::string& path, const FileIdentity& identity) {
  Hasher hasher;
  hasher.add(identity_text(identity));
  // Mounts reuse device numbers, so only the nanoseconds of the change time make an identity unique. Disk
  // images, squashfs and Lustre store no nanoseconds, and two images can give their compilers the same times.
  // In that case a sample of the contents is hashed too.
  if (identity.changed_ns % second_ns == 0 && is_file(path)) hasher.add(TRY(sample_of(path, identity.size)));
  return hasher.digest();
}

// The directory is a table of 4096 files that overwrite each other, so it never needs cleaning.
std::string recall_digest(const std::string& digest_cache, const std::string& name) {
  if (digest_cache.empty()) return "";
  const auto known = read_file(join_path(digest_cache, name.substr(0, 3))).value_or("");
  return known.size() == 2 * digest_size && known.starts_with(name) ? known.substr(digest_size) : "";
}

void remember_digest(const std::string& digest_cache, const std::string& name, const std::string& digest) {
  if (!digest_cache.empty() && make_directories(digest_cache))
    best_effort(write_file_atomically(join_path(digest_cache, name.substr(0, 3)), name + digest));
}

Result<std::string> cached_file_digest(const std::string& path, const std::string& digest_cache) {
  const auto identity = file_identity(path);
  if (!identity) return fail_errno("read", path);
  const bool is_old_enough = identity->changed_ns < now_ns() - time_resolution_ns;
  if (digest_cache.empty() || !is_old_enough) return hash::hash_file(path);

  const auto name = Hasher().add("SHA-256").add(TRY(fingerprint(path, *identity))).digest();
  if (auto known = recall_digest(digest_cache, name); !known.empty()) return known;

  // A build may start hundreds of launchers at once. Only one of them reads the file.
  const auto lease = Lease::take(join_path(digest_cache, name + ".lock"));
  if (auto known = recall_digest(digest_cache, name); !known.empty()) return known;
  auto digest = TRY(hash::hash_file(path));
  if (file_identity(path) == identity) remember_digest(digest_cache, name, digest);
  return digest;
}

}  // namespace wheelmill::compile
