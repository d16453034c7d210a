// Converts artifacts to and from zip files. The store keeps plain files, but GitHub's artifact clients
// transfer zips. Data is streamed, so memory use is bounded.
#pragma once

#include <stop_token>
#include <string>

#include "http/http.hpp"
#include "store/runs/artifacts.hpp"

namespace wheelmill::forge {

// Clients unpack any download whose name ends in ".zip", whatever its content type.
bool is_zip_name(std::string_view name);

// Extracts the zip into the new `directory` and returns the list of files. Rejects symbolic links and paths
// that an artifact cannot hold, so nothing is written outside `directory`. File modes, times and empty
// directories are dropped.
Result<Strings> unpack_zip(const std::string& path, const std::string& directory,
                           const std::stop_token& stop);

// The zip is not compressed, because it is only sent to the job.
Result<> write_zip(const store::Artifact& artifact, const Sink& sink);

}  // namespace wheelmill::forge
