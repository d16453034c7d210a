// Artifacts to and from zip files, in bounded memory.
#pragma once

#include <stop_token>
#include <string>

#include "http/http.hpp"
#include "store/runs/artifacts.hpp"

namespace wheelmill::forge {

// Clients unpack a download of such a name, whatever it is.
bool is_zip_name(std::string_view name);

// Writes the zip's files under the new `directory`, and lists them. Refuses links, and every path that an
// artifact cannot hold, so nothing is written elsewhere. Modes, times and empty directories are dropped.
Result<Strings> unpack_zip(const std::string& path, const std::string& directory,
                           const std::stop_token& stop);

// Without compression, since the zip goes no further than the job.
Result<> write_zip(const store::Artifact& artifact, const Sink& sink);

}  // namespace wheelmill::forge
