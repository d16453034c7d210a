// Admission: a compile starts when a CPU is free and its expected memory fits, whichever build it belongs to.
//
// The ledger is a directory for each machine. claims.hpp has the rules that launchers apply to it.
//
//   table             An array of Claims: the running compiles, and the first waiter of each queue.
//   table.lock        Held while a launcher turns its claim from waiting to running, or changes its size.
//   row-N             Locked by the owner of that row. A row whose file is not locked is void.
//   queue-BUILD-KIND  Held by the first of a build's waiters of one kind. The others sleep on this lock, so
//                     that hundreds of waiters cost no CPU time.
//
// Release a seat before waiting for anything else, or risk a deadlock.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "base/file_lock.hpp"
#include "compile/admission/claims.hpp"

namespace wheelmill::compile {

// The ledger as one build uses it.
struct Ledger {
  std::string directory;
  int cpus = 1;
  uint64_t memory_bytes = 0;
  uint64_t build = 0;
};

// More than any machine has: a demand for it is met only when nothing else runs, and keeps all else out.
inline constexpr uint64_t all_memory = uint64_t{1} << 56;

struct Demand {
  int cpus = 1;
  uint64_t bytes = 0;
  bool can_yield = false;  // It can be stopped and run again.
  bool is_short = false;   // It is expected to take about a second at most.
};

// CPUs and memory, which are the holder's until it is destroyed or its process dies.
class Reservation {
 public:
  enum class Turn { new_call, begun_call };
  // Sleeps until there is room, and tells `on_wait` what is lacking. A demand beyond the ledger's size waits
  // to run alone.
  static Result<Reservation> take(const Ledger& ledger, Demand demand, Turn turn,
                                  const std::function<void(Admission)>& on_wait = {});

  Reservation(Reservation&&) = default;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation();

  // Changes the seat's size if there is room now.
  bool resize(Demand demand);
  // Notes what the holder uses, and claims more if need be. False when it must yield.
  bool may_use(uint64_t bytes);

 private:
  Reservation(Ledger ledger, Fd table, size_t row, FileLock row_lock);
  static Result<Reservation> take_free_row(const Ledger& ledger);
  Claim claim_for(Demand demand, ClaimState state) const;
  // The table, with `own` in this seat's row.
  std::vector<Claim> claims_with(const Claim& own) const;
  Result<bool> try_to_start();
  void publish(const Claim& claim);

  Ledger ledger_;
  Fd table_;
  size_t row_;
  FileLock row_lock_;
  Claim claim_;
  std::jthread heartbeat_;
};

// Whether a compile is waiting for a CPU or for memory, so that a new compile would queue behind it. This
// takes a few system calls and never blocks.
bool is_saturated(const std::string& ledger);

}  // namespace wheelmill::compile
