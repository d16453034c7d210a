// Receives the uploads of artifacts and caches. GitHub's clients use the protocol of Azure Blob Storage: they
// send a file either whole, or as blocks followed by a block list.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/files.hpp"
#include "forge/server/routes.hpp"

namespace wheelmill::forge {

struct Upload {
  TemporaryDirectory directory;
  std::string content_type;

  std::string file() const { return directory.path() + "/blob"; }
};

// Thread-safe.
class Uploads {
 public:
  // Adds the upload route to `site`.
  explicit Uploads(Site& site);

  // Returns the URL to upload to. `subject` identifies the upload and may contain any text. An earlier upload
  // with the same subject is discarded.
  std::string begin(const Strings& subject, Upload upload);
  // Returns the finished upload. Fails unless exactly `size` bytes have arrived.
  Result<std::shared_ptr<Upload>> finish(const Strings& subject, std::string_view size);

 private:
  Result<http::Response> put(const http::Request& request);

  const Site& site_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Upload>> open_;
};

}  // namespace wheelmill::forge
