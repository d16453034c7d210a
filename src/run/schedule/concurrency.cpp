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

constexpr size_t most_pending = 100;
constexpr double poll_seconds = 0.05;

std::string member_file(const std::string& directory, int64_t number) {
  return fmt::format("{}/{}", directory, number);
}

// Their numbers, in order. Several may probe a file at once, so the probe's lock is a shared one.
std::vector<int64_t> living_members(const std::string& directory, bool remove_dead) {
  std::vector<int64_t> living;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    const auto number = parse_integer(name);
    if (!number) continue;
    const auto file = open_file(join_path(directory, name), O_RDONLY);
    if (!file) continue;
    if (!try_to_lock(*file, LockMode::shared, name).value_or(false)) {
      living.push_back(*number);
    } else if (remove_dead) {
      best_effort(remove_tree(join_path(directory, name)));
    }
  }
  std::ranges::sort(living);
  return living;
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

  const auto others = living_members(directory, true);
  const int64_t number = others.empty() ? 1 : others.back() + 1;
  Fd file = TRY(open_file(member_file(directory, number), O_RDWR | O_CREAT | O_TRUNC));
  TRY(wait_for_lock(file, LockMode::exclusive, "a file in " + directory));

  std::vector<int64_t> displaced;
  if (concurrency.cancel_in_progress) {
    displaced = others;
  } else if (!concurrency.long_queue && !others.empty()) {
    displaced.assign(others.begin() + 1, others.end());
  } else if (others.size() > most_pending) {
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

// While the file is still locked, so that its number cannot be another's yet.
Membership::~Membership() {
  watcher_ = {};
  best_effort(remove_tree(member_file(directory_, number_)));
}

bool Membership::is_first() const {
  const auto living = living_members(directory_, false);
  return living.empty() || living.front() >= number_;
}

bool Membership::is_displaced() const {
  // On NFS, opening a file shows what another machine wrote to it, while its size may be a minute old.
  return !read_file(member_file(directory_, number_)).value_or("").empty();
}

bool Membership::wait_for_turn(const std::stop_token& stop) const {
  while (!is_first() && sleep_unless_stopped(poll_seconds, stop)) {
  }
  return !stop.stop_requested() && !is_displaced();
}

}  // namespace wheelmill::run
