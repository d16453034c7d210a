// Implements `concurrency`: only one job or run of a group runs at a time.
//
// The rule must hold across all wheelmill processes that share a cache directory, so it uses files. A group
// is a directory, and each member holds a lock on a numbered file in it. The live member with the lowest
// number runs. A killed member loses its lock, and so leaves the group. Writing to a member's file cancels
// that member.
#pragma once

#include <memory>
#include <thread>

#include "base/fd.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::run {

struct Concurrency {
  std::string group;  // In lower case. Empty if there is no group.
  bool cancel_in_progress = false;
  bool long_queue = false;  // `queue: max`.
};

Result<Concurrency> evaluate_concurrency(const workflow::Template& source, const expr::Scope& scope);

// One member of a group. The destructor leaves the group.
class Membership {
 public:
  // `groups` is the directory that holds the repository's groups. `cancel` fires if a later member displaces
  // this one.
  static Result<std::unique_ptr<Membership>> join(const std::string& groups, const Concurrency& concurrency,
                                                  std::stop_source cancel);
  Membership(std::string directory, int64_t number, Fd file)
      : directory_(std::move(directory)), number_(number), file_(std::move(file)) {}

  ~Membership();

  bool is_first() const;
  bool is_displaced() const;
  // Blocks until this member is first. Returns false if `stop` fires or the member is displaced.
  bool wait_for_turn(const std::stop_token& stop) const;

 private:
  std::string directory_;
  int64_t number_;
  Fd file_;
  std::jthread watcher_;
};

}  // namespace wheelmill::run
