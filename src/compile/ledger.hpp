// Admission: a compile starts when a CPU is free and its expected memory fits, whichever job starts it.
//
// The ledger is a folder for each machine:
//
//   cpu-N     Locked by whoever has that CPU.
//   claims    A table of Claims, by the first CPU of each seat. One whose CPU is not locked is void.
//   queue     Locked by the first of the calls that wait to begin; the others sleep on it.
//   resume    The same for calls that have begun. They go first, so that few files are half done.
//
// Whoever has a seat must not wait for anything else.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "compile/lock.hpp"

namespace wheelmill::compile {

struct Ledger {
  std::string folder;
  int cpus = 1;
  uint64_t memory_bytes = 0;
};

// More than any machine has: a demand for it is met only when nothing else runs, and keeps all else out.
inline constexpr uint64_t all_memory = uint64_t{1} << 56;

struct Demand {
  int cpus = 1;
  uint64_t bytes = 0;
  bool can_yield = false;  // It can be stopped and run again.
};

struct Claim {
  uint64_t bytes = 0;    // Set aside for it.
  uint64_t used = 0;     // As last measured.
  int64_t since_ns = 0;  // 0 for no claim.
  uint64_t can_yield = 0;
};

// Whether the compile with `claims[own]` must stop, lest all of them pass the limit. The youngest go first,
// and the oldest never does.
bool must_yield(const std::vector<Claim>& claims, size_t own, uint64_t memory_bytes);

// CPUs and memory, which are the holder's until it is destroyed or its process dies.
class Seat {
 public:
  enum class Turn { new_call, begun_call };
  // Sleeps until there is room. A demand beyond the ledger's size waits to run alone.
  static Result<Seat> take(const Ledger& ledger, Demand demand, Turn turn);

  Seat(Seat&&) = default;
  Seat& operator=(Seat&&) = delete;
  ~Seat();

  // Changes the seat's size if there is room now.
  bool resize(Demand demand);
  // Notes what the holder uses, and claims more if need be. False when it must yield.
  bool may_use(uint64_t bytes);

 private:
  Seat(Ledger ledger, Fd table) : ledger_(std::move(ledger)), table_(std::move(table)) {}
  Result<bool> try_to_claim(Demand demand);
  std::vector<Claim> read_claims() const;
  void drop_void(std::vector<Claim>& claims) const;
  void write_claim(size_t cpu, const Claim& claim) const;
  std::string cpu_path(size_t cpu) const;

  Ledger ledger_;
  Fd table_;
  std::vector<FileLock> cpus_;
  size_t first_cpu_ = 0;
  Claim claim_;
};

}  // namespace wheelmill::compile
