// The images that a job's docker calls can see: those that the job has pulled, run or built.
//
// The names exist only in this table. The engine has a built image under a tag that is unique to the job. So
// `build --tag`, `tag`, `rmi` and `prune` never move or remove a name of the user's, or of another job.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::agent {

struct JobImage {
  std::string name;       // With its tag or digest. Empty for a dangling image.
  std::string reference;  // What the engine calls the image.
  std::string id;         // Hexadecimal digits, without "sha256:".

  std::string repository() const;
  std::string tag() const;
};

// Thread-safe.
class JobImages {
 public:
  // `name` may also be the start of an id.
  std::optional<JobImage> find(std::string_view name) const;
  // An image that had this name, and has no other, becomes dangling.
  void add(JobImage image);
  // Removes a name, or all names of an id. Returns false if there is none.
  bool remove(std::string_view name);
  std::vector<JobImage> list() const;

 private:
  mutable std::mutex mutex_;
  std::vector<JobImage> images_;
};

}  // namespace wheelmill::agent
