// Stores the objects of one S3 bucket in a directory.
//
// A key may be long, and may be both an object's name and a prefix of others. So an object's file is named
// after the key's hash, and a second file holds the key. Each write is a rename, so threads need no lock.
#pragma once

#include "base/files.hpp"
#include "http/http.hpp"

namespace wheelmill::forge {

struct S3Bucket {
  std::string directory;

  std::string file_of(std::string_view key) const;
  Result<> put(std::string_view key, const http::Source& contents) const;
  Result<> remove(std::string_view key) const;
  // Returns the keys that start with `prefix`, sorted.
  Strings keys(std::string_view prefix) const;
};

// Returns a source for `count` bytes of a file, from `offset` on.
Result<http::Source> file_part(const std::string& path, uint64_t offset = 0, uint64_t count = UINT64_MAX);

}  // namespace wheelmill::forge
