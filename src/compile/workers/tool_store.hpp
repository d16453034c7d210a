// The tools that a worker has received. Each is kept in a directory that is named after its files' hashes, so
// it is sent to a machine only once.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "compile/workers/messages.hpp"

namespace wheelmill::compile {

std::string tool_digest(const ToolFiles& tool);

class ToolStore {
 public:
  explicit ToolStore(std::string directory) : directory_(std::move(directory)) {}

  std::string directory_of(const ToolFiles& tool) const;
  // Whether the files are there, with the right hashes. This counts as a use of the tool.
  bool has(const ToolFiles& tool) const;
  // Several workers may add the same tool at once.
  Result<> add(const ToolFiles& tool, std::string_view packed) const;
  // Removes the tools that no worker has used for a month.
  void remove_unused() const;

 private:
  std::string directory_;
};

}  // namespace wheelmill::compile
