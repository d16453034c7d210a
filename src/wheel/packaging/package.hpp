// Opens a wheel and reads it without unpacking it. The metadata is quick to read, but the contents need a
// pass over the whole file, so `scan` is a separate step.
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
  std::string dist_info;  // The name of the .dist-info directory.
  std::string metadata;   // The text of METADATA. `wheel` is the text of WHEEL.
  std::string wheel;
};

// Fails for anything other than a regular file.
Result<Fd> open_wheel_file(const std::string& path);
Result<Package> read_package(Fd file);
// Calls `open_wheel_file` and `read_package`. Every error includes the path.
Result<Package> open_package(const std::string& path);

Result<std::vector<RecordRow>> read_record(const Package& package);
// True for RECORD and its signature files, which RECORD cannot contain hashes of.
bool is_record_file(const Package& package, std::string_view name);

struct ScanOptions {
  // Chooses the hash algorithm for each member. By default, nothing is hashed.
  std::function<Algorithm(const zip::Member&)> algorithm;
  // Chooses the members to read. By default, all are read.
  std::function<bool(const zip::Member&)> wanted;
  bool binaries = true;
  bool gpu_code = true;
  std::stop_token stop;
};

struct Contents {
  std::vector<Binary> binaries;  // Sorted by path.
  Strings hashes;                // One hash for each member of the zip, in RECORD's format.
};

// Reads the members on several threads. If `algorithm` is set, every byte is read, and damaged data is an
// error.
Result<Contents> scan(const Package& package, const ScanOptions& options = {});

}  // namespace wheelmill::wheel
