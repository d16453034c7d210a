// Files on their way in. Clients send them as to Azure's blob storage: whole, or in blocks and then a list.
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

// Safe to use from several threads.
class Uploads {
 public:
  // Adds the route that takes the bytes.
  explicit Uploads(Site& site);

  // Returns the address to send to. `subject` is the caller's name for the upload, and may be any text; an
  // earlier upload of that name is dropped.
  std::string begin(const Strings& subject, Upload upload);
  // Hands the upload over, provided that `size` bytes have arrived.
  Result<std::shared_ptr<Upload>> finish(const Strings& subject, std::string_view size);

 private:
  Result<http::Response> put(const http::Request& request);

  const Site& site_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Upload>> open_;
};

}  // namespace wheelmill::forge
