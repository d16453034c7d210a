// The workflows and actions that a checked file names in its own repository, each read once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "workflow/model/model.hpp"

namespace wheelmill::check {

struct Outline;

class Repository {
 public:
  // With an empty root, for a file that is in no repository, nothing is found.
  explicit Repository(std::string root) : root_(std::move(root)) {}

  const std::string& root() const { return root_; }

  // Null when it is not local, or cannot be read. The result may hold errors.
  const Outline* workflow(const workflow::Uses& uses);
  const Outline* action(const workflow::Uses& uses);

 private:
  std::string root_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Outline>> workflows_;
  std::map<std::string, std::shared_ptr<const Outline>> actions_;
};

bool is_local(const workflow::Uses& uses);

// Reads a regular file, unless it is far larger than any workflow may be.
Result<std::string> read_source(const std::string& path);

}  // namespace wheelmill::check
