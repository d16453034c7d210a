#include "compile/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/files.hpp"
#include "compile/hash.hpp"
#include "compile/sharing.hpp"

namespace wheelmill::compile {

bool is_saturated(const std::string& ledger) {
  return FileLock::is_held(join_path(ledger, "queue")) || FileLock::is_held(join_path(ledger, "resume"));
}

bool must_yield(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes) {
  if (own >= claims.size() || claims[own].can_yield == 0) return false;
  uint64_t staying = 0;
  for (size_t cpu = 0; cpu < claims.size(); ++cpu) {
    const auto& other = claims[cpu];
    const bool is_older = std::pair(other.since_ns, cpu) < std::pair(claims[own].since_ns, own);
    if (cpu != own && other.since_ns != 0 && (is_older || other.can_yield == 0)) staying += other.used;
  }
  // The margin is for what they take between two measurements.
  return staying > 0 && staying + claims[own].used > memory_bytes / 20 * 19;
}

Result<Seat> Seat::take(const Ledger& ledger, Demand demand, Turn turn) {
  if (ledger.folder.empty()) return fail("there is no ledger");
  const auto resume = join_path(ledger.folder, "resume");
  const FileLock head_of_queue =
      TRY(FileLock::take(turn == Turn::begun_call ? resume : join_path(ledger.folder, "queue")));
  Seat seat(ledger, TRY(open_file(join_path(ledger.folder, "claims"), O_RDWR | O_CREAT)));
  // flock cannot wait for any one of several locks.
  constexpr useconds_t pause_us = 10'000;
  for (;;) {
    const bool is_our_turn = turn == Turn::begun_call || !FileLock::is_held(resume);
    if (is_our_turn && TRY(seat.try_to_claim(demand))) return seat;
    usleep(pause_us);
  }
}

Seat::~Seat() {
  if (!cpus_.empty()) write_claim(first_cpu_, {});
}

bool Seat::resize(Demand demand) { return try_to_claim(demand).value_or(false); }

bool Seat::may_use(uint64_t bytes) {
  claim_.used = bytes;
  if (bytes > claim_.bytes) claim_.bytes = bytes + bytes / 4;
  write_claim(first_cpu_, claim_);
  auto claims = read_claims();
  if (!must_yield(claims, first_cpu_, ledger_.memory_bytes)) return true;
  drop_void(claims);
  return !must_yield(claims, first_cpu_, ledger_.memory_bytes);
}

Result<bool> Seat::try_to_claim(Demand demand) {
  while (flock(table_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return fail_errno("lock", ledger_.folder);
  }
  const auto claim = [&]() -> Result<bool> {
    auto claims = read_claims();
    drop_void(claims);
    uint64_t taken = 0;
    for (size_t cpu = 0; cpu < claims.size(); ++cpu) {
      if (cpus_.empty() || cpu != first_cpu_) taken += claims[cpu].bytes;
    }
    if (taken > 0 && taken + demand.bytes > ledger_.memory_bytes) return false;

    const size_t wanted = std::clamp(demand.cpus, 1, ledger_.cpus);
    std::vector<FileLock> more;
    for (size_t cpu = 0; std::cmp_less(cpu, ledger_.cpus) && cpus_.size() + more.size() < wanted; ++cpu) {
      if (cpu < claims.size() && claims[cpu].since_ns != 0) continue;
      auto lock = TRY(FileLock::try_take(cpu_path(cpu)));
      if (!lock) continue;
      if (cpus_.empty() && more.empty()) first_cpu_ = cpu;
      more.push_back(std::move(*lock));
    }
    if (cpus_.size() + more.size() < wanted) return false;
    for (auto& lock : more) cpus_.push_back(std::move(lock));
    while (cpus_.size() > wanted) cpus_.pop_back();
    claim_ = {.bytes = demand.bytes, .since_ns = now_ns(), .can_yield = demand.can_yield ? 1U : 0U};
    write_claim(first_cpu_, claim_);
    return true;
  };
  auto claimed = claim();
  flock(table_.get(), LOCK_UN);
  return claimed;
}

std::vector<Claim> Seat::read_claims() const {
  lseek(table_.get(), 0, SEEK_SET);
  const auto bytes = read_all(table_.get()).value_or("");
  std::vector<Claim> claims(bytes.size() / sizeof(Claim));
  if (!claims.empty()) std::memcpy(claims.data(), bytes.data(), claims.size() * sizeof(Claim));
  return claims;
}

// Those of launchers that were killed.
void Seat::drop_void(std::vector<Claim>& claims) const {
  for (size_t cpu = 0; cpu < claims.size(); ++cpu) {
    if (claims[cpu].since_ns == 0) {
      claims[cpu] = {};
    } else if (const auto lock = FileLock::try_take(cpu_path(cpu)); lock && *lock) {
      claims[cpu] = {};
      write_claim(cpu, {});
    }
  }
}

// On a full disk the claim is lost, and only the CPU is counted.
void Seat::write_claim(size_t cpu, const Claim& claim) const {
  std::ignore = pwrite(table_.get(), &claim, sizeof claim, static_cast<off_t>(cpu * sizeof claim));
}

std::string Seat::cpu_path(size_t cpu) const { return fmt::format("{}/cpu-{}", ledger_.folder, cpu); }

}  // namespace wheelmill::compile
