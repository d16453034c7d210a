// Builds the tree of mounts that becomes a sandbox's `/`. The machine's directories are mounted as overlays,
// so a job can install or delete packages without changing the machine.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

// Must be used inside a private mount namespace. Paths are as the job will see them.
class RootTree {
 public:
  // `directory` is the job's directory. `skeleton` may be empty.
  RootTree(std::string directory, std::string skeleton, bool user_namespace);

  // The tree's path on the machine, before the sandbox starts.
  const std::string& root() const { return root_; }
  // Notes for the user about directories that could not get a writable overlay on disk.
  const Strings& notes() const { return notes_; }

  // Makes a file or directory of the machine visible. The job's changes to it are discarded.
  Result<> show(const std::string& path);
  // Bind-mounts the machine's `source` at `path`. If it is writable, the job changes the real files.
  Result<> bind(const std::string& source, const std::string& path, bool writable);
  // Hides whatever is at `path` behind an empty directory that belongs to the job.
  Result<> cover(const std::string& path, uint32_t mode);
  Result<> cover_with_memory(const std::string& path);
  // These two methods add or replace a file or a symbolic link.
  Result<> put_file(const std::string& path, std::string_view contents, uint32_t mode = 0666);
  Result<> put_link(const std::string& path, const std::string& target);
  // Whether `path` is a regular file that is reached without a symbolic link out of the tree.
  bool has_file(const std::string& path) const;
  // Replaces the contents of a file that `has_file` accepts, even in a read-only directory. The machine's
  // file is not changed.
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
