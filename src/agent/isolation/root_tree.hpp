// The tree of mounts that becomes a sandbox's `/`.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// Used inside a mount namespace of its own. Paths are as the job will see them.
class RootTree {
 public:
  // `directory` is the job's. `skeleton` may be empty.
  RootTree(std::string directory, std::string skeleton, bool user_namespace);

  // Where the tree lies until the sandbox starts.
  const std::string& root() const { return root_; }
  // What fell short of a writable overlay on disk.
  const Strings& notes() const { return notes_; }

  // Shows a file or directory of the machine so that the job's changes to it are thrown away.
  Result<> show(const std::string& path);
  // Shows the machine's `source` itself at `path`.
  Result<> bind(const std::string& source, const std::string& path, bool writable);
  // Puts an empty directory of the job's at `path`, over whatever is there.
  Result<> cover(const std::string& path, uint32_t mode);
  Result<> cover_with_memory(const std::string& path);
  // Adds or replaces a file or a link.
  Result<> put_file(const std::string& path, std::string_view contents, uint32_t mode = 0666);
  Result<> put_link(const std::string& path, const std::string& target);
  // Whether a regular file is at `path`, and no link leads out of the tree on the way to it.
  bool has_file(const std::string& path) const;
  // Gives such a file other contents, even in a read-only directory. The machine's file stays as it is.
  Result<> replace_file(const std::string& path, std::string_view contents);

 private:
  Result<std::string> locate(const std::string& path) const;
  std::string piece_directory(std::string_view kind, const std::string& path) const;
  bool move_layers_to_memory();
  Result<> overlay(const std::string& path);
  Result<> show_piecewise(const std::string& path);
  Strings mounts_below(const std::string& path) const;

  std::string directory_;
  std::string root_;
  std::string skeleton_;
  bool user_namespace_;
  Strings machine_mounts_;
  bool layers_tried_ = false;
  Strings notes_;
};

}  // namespace wheelmill::agent
