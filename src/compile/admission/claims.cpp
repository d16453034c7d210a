#include "compile/admission/claims.hpp"

#include <algorithm>
#include <tuple>

namespace wheelmill::compile {
namespace {

// A short compile counts as having waited this much longer. A fixed amount lets a long compile get its turn
// however many short ones arrive.
constexpr int64_t head_start_ns = 30'000'000'000;
constexpr int64_t long_compile_ns = 5'000'000'000;

// What the other claims in the table are using, from the point of view of one claim.
class Usage {
 public:
  Usage(const std::vector<Claim>& claims, size_t own) : claims_(claims), own_(claims[own]) {
    for (const auto& claim : claims) {
      if (claim.state == ClaimState::running || claim.state == ClaimState::waiting)
        cpu_limit_ = std::max(cpu_limit_, claim.cpu_limit);
      if (claim.state == ClaimState::suspended) bytes_ += claim.used;
      if (claim.state != ClaimState::running || &claim == &own_) continue;
      running_.push_back(&claim);
      cpus_ += claim.cpus;
      bytes_ += claim.bytes;
    }
  }

  // `extra` is how many CPUs beyond the limit may be used.
  bool has_cpus(uint64_t extra = 0) const { return cpus_ + own_.cpus <= cpu_limit_ + extra; }
  bool has_memory(uint64_t limit) const { return running_.empty() || bytes_ + own_.bytes <= limit; }

  // Builds with a lower --cpus than other builds share that number of CPUs among themselves.
  bool is_within_own_limit(const Claim& claim) const {
    const auto cpus = cpus_of([&](const Claim& other) { return other.cpu_limit <= claim.cpu_limit; });
    return claim.cpu_limit == cpu_limit_ || cpus + claim.cpus <= claim.cpu_limit;
  }

  uint64_t cpus_of_build(uint64_t build) const {
    return cpus_of([&](const Claim& other) { return other.build == build; });
  }

  bool has_long_compile(int64_t now_ns) const {
    return std::ranges::any_of(
        running_, [&](const Claim* claim) { return now_ns - claim->since_ns > long_compile_ns; });
  }

  bool is_first_in_line() const {
    const auto own_rank = rank(own_);
    return std::ranges::none_of(claims_, [&](const Claim& other) {
      return other.state == ClaimState::waiting && is_within_own_limit(other) && rank(other) < own_rank;
    });
  }

 private:
  template <class Filter>
  uint64_t cpus_of(Filter counts) const {
    uint64_t cpus = 0;
    for (const auto* claim : running_) cpus += counts(*claim) ? claim->cpus : 0;
    return cpus;
  }

  std::tuple<uint64_t, bool, int64_t> rank(const Claim& claim) const {
    // Within a build, calls that have already run a step go before new calls, so that few files are half
    // done.
    const bool gives_way =
        claim.has_begun == 0 && claim.is_short == 0 && std::ranges::any_of(claims_, [&](const Claim& other) {
          return other.state == ClaimState::waiting && other.build == claim.build && other.has_begun != 0;
        });
    return {cpus_of_build(claim.build), gives_way,
            claim.since_ns - (claim.is_short != 0 ? head_start_ns : 0)};
  }

  const std::vector<Claim>& claims_;
  const Claim& own_;
  std::vector<const Claim*> running_;
  uint64_t cpu_limit_ = 1;  // The highest --cpus of any build.
  uint64_t cpus_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

Admission admit(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes, int64_t now_ns) {
  const auto& claim = claims[own];
  const Usage usage(claims, own);
  const bool may_exceed_cpu_limit = claim.is_short != 0 && usage.cpus_of_build(claim.build) == 0 &&
                                    usage.has_long_compile(now_ns) && usage.has_cpus(1);
  if (!may_exceed_cpu_limit && !(usage.has_cpus() && usage.is_within_own_limit(claim)))
    return Admission::wait_for_cpu;
  if (!usage.has_memory(memory_bytes)) return Admission::wait_for_memory;
  // If another compile is still ahead in the queue although a CPU is free, that compile is waiting for
  // memory.
  return may_exceed_cpu_limit || usage.is_first_in_line() ? Admission::start : Admission::wait_for_memory;
}

bool fits_after_resize(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes) {
  const auto& claim = claims[own];
  const Usage usage(claims, own);
  const bool keeps_its_cpu = claim.is_short != 0 && claim.cpus == 1;
  return usage.has_memory(memory_bytes) &&
         (keeps_its_cpu || (usage.has_cpus() && usage.is_within_own_limit(claim)));
}

bool must_yield(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes) {
  if (claims[own].can_yield == 0) return false;
  uint64_t staying = 0;
  for (size_t row = 0; row < claims.size(); ++row) {
    const auto& other = claims[row];
    const bool is_older = std::pair(other.since_ns, row) < std::pair(claims[own].since_ns, own);
    const bool stays = is_older || other.can_yield == 0 || other.state == ClaimState::suspended;
    if (row != own && other.state != ClaimState::none && stays) staying += other.used;
  }
  // The 5% margin covers how much the compiles can grow between two measurements.
  return staying > 0 && staying + claims[own].used > memory_bytes / 20 * 19;
}

}  // namespace wheelmill::compile
