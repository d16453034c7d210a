#include "compile/admission/ledger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

#include "base/files.hpp"
#include "compile/hasher.hpp"
#include "compile/heartbeat.hpp"
#include "compile/storage/lease.hpp"

namespace wheelmill::compile {
namespace {

// After the first of these times without a heartbeat, a claim's lock is tested to see whether its launcher is
// dead. After the second, the launcher counts as suspended.
constexpr int64_t check_lock_after_ns = 500'000'000;
constexpr int64_t suspended_after_ns = 2'000'000'000;

std::string table_path(const std::string& ledger) { return join_path(ledger, "table"); }
std::string row_path(const std::string& ledger, size_t row) { return fmt::format("{}/row-{}", ledger, row); }

// On a full disk the write may be lost. Other launchers then do not count this claim.
template <class T>
void write_in_row(int table, size_t row, const T& value, size_t offset = 0) {
  write_at(table, {reinterpret_cast<const char*>(&value), sizeof value}, row * sizeof(Claim) + offset);
}

// Reads the table. Clears the rows of launchers that were killed, and marks the rows of suspended launchers.
std::vector<Claim> read_claims(const std::string& ledger, const Fd& table) {
  std::vector<Claim> claims;
  for (size_t room = 32;; room *= 8) {
    claims.resize(room);
    claims.resize(read_at(table.get(), {reinterpret_cast<char*>(claims.data()), room * sizeof(Claim)}, 0) /
                  sizeof(Claim));
    if (claims.size() < room) break;
  }

  const int64_t now = now_ns();
  for (size_t row = 0; row < claims.size(); ++row) {
    auto& claim = claims[row];
    const int64_t silence = std::abs(now - claim.alive_ns);
    if (claim.state == ClaimState::none || silence < check_lock_after_ns) continue;
    if (const auto lock = FileLock::try_take(row_path(ledger, row)); lock && *lock) {
      claim = {};
      write_in_row(table.get(), row, claim);
    } else if (silence > suspended_after_ns) {
      claim.state = ClaimState::suspended;
    }
  }
  return claims;
}

}  // namespace

bool is_saturated(const std::string& ledger) {
  const auto table = open_file(table_path(ledger), O_RDWR);
  return table && std::ranges::count(read_claims(ledger, *table), ClaimState::waiting, &Claim::state) > 0;
}

Reservation::Reservation(Ledger ledger, Fd table, size_t row, FileLock row_lock)
    : ledger_(std::move(ledger)),
      table_(std::move(table)),
      row_(row),
      row_lock_(std::move(row_lock)),
      heartbeat_(repeat_every(heartbeat_seconds, [table = table_.get(), row] {
        write_in_row(table, row, now_ns(), offsetof(Claim, alive_ns));
      })) {}

Reservation::~Reservation() {
  heartbeat_ = {};
  if (table_) publish({});
}

Result<Reservation> Reservation::take_free_row(const Ledger& ledger) {
  Fd table = TRY(open_file(table_path(ledger.directory), O_RDWR | O_CREAT));
  const auto claims = read_claims(ledger.directory, table);
  for (size_t row = 0;; ++row) {
    if (row < claims.size() && claims[row].state != ClaimState::none) continue;
    if (auto lock = TRY(FileLock::try_take(row_path(ledger.directory, row))))
      return Reservation(ledger, std::move(table), row, std::move(*lock));
  }
}

Result<Reservation> Reservation::take(const Ledger& ledger, Demand demand, Turn turn,
                                      const std::function<void(Admission)>& on_wait) {
  if (ledger.directory.empty()) return fail("WHEELMILL_LEDGER is not set");
  const auto head_of_queue = TRY(Lease::take(
      fmt::format("{}/queue-{:x}-{}-{}", ledger.directory, ledger.build,
                  turn == Turn::begun_call ? "begun" : "new", demand.is_short ? "short" : "long")));
  auto reservation = TRY(take_free_row(ledger));
  // The time in the build's own queue does not count. Otherwise a new build would wait for the whole backlog
  // of the others.
  reservation.claim_ = reservation.claim_for(demand, ClaimState::waiting);
  reservation.claim_.has_begun = turn == Turn::begun_call ? 1 : 0;

  // flock cannot wait for any one of several locks, so the first waiter of each queue polls.
  constexpr useconds_t pause_us = 10'000;
  for (std::optional<Admission> reported;; usleep(pause_us)) {
    const auto admission =
        admit(reservation.claims_with(reservation.claim_), reservation.row_, ledger.memory_bytes, now_ns());
    if (admission == Admission::start && TRY(reservation.try_to_start())) return reservation;
    if (admission == Admission::start || admission == reported) continue;
    reported = admission;
    reservation.publish(reservation.claim_);
    if (on_wait) on_wait(admission);
  }
}

Result<std::optional<Reservation>> Reservation::take_spare(const Ledger& ledger, Demand demand,
                                                           double seconds) {
  if (ledger.directory.empty()) return fail("WHEELMILL_LEDGER is not set");
  auto reservation = TRY(take_free_row(ledger));
  auto waiting = reservation.claim_for(demand, ClaimState::waiting);
  waiting.has_begun = 1;
  const auto waits_in_own_build = [&](const Claim& claim) {
    return claim.state == ClaimState::waiting && claim.build == ledger.build;
  };
  constexpr useconds_t pause_us = 50'000;
  for (const int64_t deadline = now_ns() + static_cast<int64_t>(seconds * 1e9); now_ns() < deadline;
       usleep(pause_us)) {
    const auto claims = reservation.claims_with(waiting);
    const bool gives_way = std::ranges::count_if(claims, waits_in_own_build) > 1;
    reservation.publish(gives_way ? Claim{} : waiting);
    if (!gives_way && admit(claims, reservation.row_, ledger.memory_bytes, now_ns()) == Admission::start &&
        TRY(reservation.try_to_start()))
      return reservation;
  }
  return std::nullopt;
}

Result<bool> Reservation::try_to_start() {
  const auto lock = TRY(Lease::take(table_path(ledger_.directory) + ".lock"));
  if (admit(claims_with(claim_), row_, ledger_.memory_bytes, now_ns()) != Admission::start) return false;
  auto running = claim_;
  running.state = ClaimState::running;
  running.since_ns = now_ns();
  publish(running);
  return true;
}

bool Reservation::resize(Demand demand) {
  const auto lock = Lease::take(table_path(ledger_.directory) + ".lock");
  const auto resized = claim_for(demand, ClaimState::running);
  if (!lock || !fits_after_resize(claims_with(resized), row_, ledger_.memory_bytes)) return false;
  publish(resized);
  return true;
}

bool Reservation::may_use(uint64_t bytes) {
  claim_.used = bytes;
  if (bytes > claim_.bytes) claim_.bytes = bytes + bytes / 4;
  publish(claim_);
  return !must_yield(claims_with(claim_), row_, ledger_.memory_bytes);
}

Claim Reservation::claim_for(Demand demand, ClaimState state) const {
  return {.state = state,
          .bytes = demand.bytes,
          .since_ns = now_ns(),
          .can_yield = demand.can_yield ? 1U : 0U,
          .cpus = static_cast<uint64_t>(std::clamp(demand.cpus, 1, ledger_.cpus)),
          .cpu_limit = static_cast<uint64_t>(ledger_.cpus),
          .build = ledger_.build,
          .is_short = demand.is_short ? 1U : 0U};
}

std::vector<Claim> Reservation::claims_with(const Claim& own) const {
  auto claims = read_claims(ledger_.directory, table_);
  claims.resize(std::max(claims.size(), row_ + 1));
  claims[row_] = own;
  return claims;
}

void Reservation::publish(const Claim& claim) {
  claim_ = claim;
  claim_.alive_ns = now_ns();
  write_in_row(table_.get(), row_, claim_);
}

}  // namespace wheelmill::compile
