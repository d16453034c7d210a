// Loads the local workflows and actions that a checked file uses. Many files and rules ask for the same ones,
// so each is loaded once and cached.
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
  // Pass an empty root for a file outside any repository. Every lookup then returns null.
  explicit Repository(std::string root) : root_(std::move(root)) {}

  const std::string& root() const { return root_; }

  // These return null if the file is not local or cannot be read. A returned Outline may contain errors.
  const Outline* workflow(const workflow::Uses& uses);
  const Outline* action(const workflow::Uses& uses);

 private:
  std::string root_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Outline>> workflows_;
  std::map<std::string, std::shared_ptr<const Outline>> actions_;
};

bool is_local(const workflow::Uses& uses);

// Reads a regular file. Fails without reading if the file is far larger than any valid workflow.
Result<std::string> read_source(const std::string& path);

}  // namespace wheelmill::check
