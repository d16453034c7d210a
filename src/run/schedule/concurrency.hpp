// `concurrency`: one job or run of a group at a time, among all wheelmill processes that share a home.
//
// A group is a directory. Each member keeps a numbered file there locked, so the lowest living number runs
// and a killed member drops out. Writing to a member's file cancels it.
#pragma once

#include <memory>
#include <thread>

#include "base/fd.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::run {

struct Concurrency {
  std::string group;  // In lower case; empty for none.
  bool cancel_in_progress = false;
  bool long_queue = false;  // `queue: max`.
};

Result<Concurrency> evaluate_concurrency(const workflow::Template& source, const expr::Scope& scope);

// A place in a group, until it is destroyed.
class Membership {
 public:
  // `groups` is the directory of the repository's groups. A later member that displaces this one requests
  // `cancel`.
  static Result<std::unique_ptr<Membership>> join(const std::string& groups, const Concurrency& concurrency,
                                                  std::stop_source cancel);
  Membership(std::string directory, int64_t number, Fd file)
      : directory_(std::move(directory)), number_(number), file_(std::move(file)) {}

  ~Membership();

  bool is_first() const;
  bool is_displaced() const;
  // False when stopped first.
  bool wait_for_turn(const std::stop_token& stop) const;

 private:
  std::string directory_;
  int64_t number_;
  Fd file_;
  std::jthread watcher_;
};

}  // namespace wheelmill::run
