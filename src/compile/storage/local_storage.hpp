// A Storage in a directory, which all jobs on a machine share. cache_files.hpp describes the files.
//
// A claim is a file lock, so the kernel releases it when its launcher dies.
#pragma once

#include <cstdint>
#include <string>

#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

class LocalStorage final : public Storage {
 public:
  // With an empty `directory`, every operation fails. A `max_bytes` of 0 means no size limit.
  explicit LocalStorage(std::string directory, uint64_t max_bytes = 0)
      : directory_(std::move(directory)), max_bytes_(max_bytes) {}

  // A cache hit counts as a use of the file, which delays its eviction.
  StorageResult<std::optional<std::string>> get(Section section, const std::string& key) override;
  StorageResult<> put(Section section, const std::string& key, std::string_view value) override;
  StorageResult<> remove(Section section, const std::string& key) override;
  // Does not wait for a launcher that is suspended.
  StorageResult<std::unique_ptr<KeyClaim>> claim(const std::string& key, IfClaimed if_claimed) override;

 private:
  StorageResult<> check_directory() const;

  std::string directory_;
  uint64_t max_bytes_;
};

}  // namespace wheelmill::compile
