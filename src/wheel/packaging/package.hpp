// An open wheel: its metadata, which is quick to read, and its contents, which take a pass over all of it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "wheel/binary/binary.hpp"
#include "wheel/packaging/digest.hpp"
#include "wheel/packaging/metadata.hpp"
#include "zip/zip.hpp"

namespace wheelmill::wheel {

struct Package {
  zip::Zip zip;
  std::string dist_info;  // The directory's name.
  std::string metadata;   // The texts of METADATA and WHEEL.
  std::string wheel;
};

// Refuses what is no regular file.
Result<Fd> open_wheel_file(const std::string& path);
Result<Package> read_package(Fd file);
// Both of those, with the path in any error.
Result<Package> open_package(const std::string& path);

Result<std::vector<RecordRow>> read_record(const Package& package);
// RECORD and its signatures, which RECORD cannot hash.
bool is_record_file(const Package& package, std::string_view name);

struct ScanOptions {
  // How to hash each member; by default none is.
  std::function<Algorithm(const zip::Member&)> algorithm;
  // Which members to look at; by default all.
  std::function<bool(const zip::Member&)> wanted;
  bool binaries = true;
  bool gpu_code = true;
  std::stop_token stop;
};

struct Contents {
  std::vector<Binary> binaries;  // By path.
  Strings hashes;                // As RECORD spells them, for each member in turn.
};

// Reads members on several threads. With an algorithm every byte is read, and damage is an error.
Result<Contents> scan(const Package& package, const ScanOptions& options = {});

}  // namespace wheelmill::wheel
