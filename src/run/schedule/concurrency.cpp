#include "run/schedule/concurrency.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/directory_lock.hpp"
#include "base/files.hpp"
#include "base/lock.hpp"
#include "hash/sha256.hpp"
#include "run/timer.hpp"

namespace wheelmill::run {
namespace {

constexpr size_t max_pending = 100;
constexpr double poll_seconds = 0.05;

std::string member_file(const std::string& directory, int64_t number) {
  return fmt::format("{}/{}", directory, number);
}

// Returns the numbers of the live members in ascending order. Several processes may test a file at the same
// time, so the test takes a shared lock.
std::vector<int64_t> live_members(const std::string& directory, bool remove_dead) {
  std::vector<int64_t> live;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    const auto number = parse_integer(name);
    if (!number) continue;
    const auto file = open_file(join_path(directory, name), O_RDONLY);
    if (!file) continue;
    if (!try_to_lock(*file, LockMode::shared, name).value_or(false)) {
      live.push_back(*number);
    } else if (remove_dead) {
      best_effort(remove_tree(join_path(directory, name)));
    }
  }
  std::ranges::sort(live);
  return live;
}

}  // namespace

Result<Concurrency> evaluate_concurrency(const workflow::Template& source, const expr::Scope& scope) {
  const auto value = TRY(workflow::evaluate(source, scope));
  if (!value.is(json::Kind::object)) return Concurrency{to_lower(json::to_text(value))};
  return Concurrency{to_lower(json::to_text(value["group"])), value["cancel-in-progress"].boolean(),
                     value["queue"].string() == "max"};
}

Result<std::unique_ptr<Membership>> Membership::join(const std::string& groups,
                                                     const Concurrency& concurrency,
                                                     std::stop_source cancel) {
  const auto directory = join_path(groups, hash::Sha256().add(concurrency.group).hex());
  TRY(make_directories(directory));
  const auto group_lock = TRY(DirectoryLock::exclusive(directory));

  const auto others = live_members(directory, true);
  const int64_t number = others.empty() ? 1 : others.back() + 1;
  Fd file = TRY(open_file(member_file(directory, number), O_RDWR | O_CREAT | O_TRUNC));
  TRY(wait_for_lock(file, LockMode::exclusive, "a file in " + directory));

  std::vector<int64_t> displaced;
  if (concurrency.cancel_in_progress) {
    displaced = others;
  } else if (!concurrency.long_queue && !others.empty()) {
    displaced.assign(others.begin() + 1, others.end());
  } else if (others.size() > max_pending) {
    displaced = {number};
  }
  for (const int64_t member : displaced) TRY(append_to_file(member_file(directory, member), "cancelled\n"));

  auto membership = std::make_unique<Membership>(directory, number, std::move(file));
  membership->watcher_ =
      std::jthread([self = membership.get(), cancel = std::move(cancel)](const std::stop_token& left) {
        while (!self->is_displaced()) {
          if (!sleep_unless_stopped(poll_seconds, left)) return;
        }
        cancel.request_stop();
      });
  return membership;
}

// The file is removed while it is still locked, so that no other member can have reused its number.
Membership::~Membership() {
  watcher_ = {};
  best_effort(remove_tree(member_file(directory_, number_)));
}

bool Membership::is_first() const {
  const auto live = live_members(directory_, false);
  return live.empty() || live.front() >= number_;
}

bool Membership::is_displaced() const {
  // Read the file instead of checking its size. On NFS, opening a file shows what another machine wrote, but
  // the cached size may be a minute old.
  return !read_file(member_file(directory_, number_)).value_or("").empty();
}

bool Membership::wait_for_turn(const std::stop_token& stop) const {
  while (!is_first() && sleep_unless_stopped(poll_seconds, stop)) {
  }
  return !stop.stop_requested() && !is_displaced();
}

}  // namespace wheelmill::run
