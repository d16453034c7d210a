// Decides when a compile may start, across all builds on a machine. A compile starts when a CPU is free and
// its expected memory fits. This is called admission.
//
// There is no server. Launchers coordinate through one directory on each machine, which is called the ledger.
// claims.hpp has the rules that they apply to it.
//
//   table             An array of Claims: the running compiles, and the first waiter of each queue.
//   table.lock        Held while a launcher turns its claim from waiting to running, or changes its size.
//   row-N             Locked by the owner of that row. A row whose file is not locked is unused.
//   queue-BUILD-KIND  Held by the first of a build's waiters of one kind. The others sleep on this lock, so
//                     that hundreds of waiters cost no CPU time.
//
// Release a reservation before waiting for anything else, or risk a deadlock.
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

// The ledger's directory, with the limits and the id of one build.
struct Ledger {
  std::string directory;
  int cpus = 1;
  uint64_t memory_bytes = 0;
  uint64_t build = 0;
};

// More memory than any machine has. A demand for this much starts only when nothing else runs, and then
// nothing else can start.
inline constexpr uint64_t all_memory = uint64_t{1} << 56;

struct Demand {
  int cpus = 1;
  uint64_t bytes = 0;
  bool can_yield = false;  // The work can be stopped to free memory, and run again later.
  bool is_short = false;   // The work is expected to take about a second at most.
};

// Reserved CPUs and memory. They are released when this object is destroyed or its process dies.
class Reservation {
 public:
  enum class Turn { new_call, begun_call };
  // Sleeps until the demand fits, and tells `on_wait` what it is waiting for. A demand that exceeds the
  // ledger's limits waits until it can run alone.
  static Result<Reservation> take(const Ledger& ledger, Demand demand, Turn turn,
                                  const std::function<void(Admission)>& on_wait = {});

  // For work that another machine could do instead. It starts only while no other compile of its build waits,
  // because those compiles make the work for the other machines. Returns nothing after `seconds`.
  static Result<std::optional<Reservation>> take_spare(const Ledger& ledger, Demand demand, double seconds);

  Reservation(Reservation&&) = default;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation();

  // Changes the reservation's size if the new size fits now. Returns whether it did.
  bool resize(Demand demand);
  // Records how much memory the holder uses, and reserves more if needed. Returns false if the holder must
  // stop to free its memory.
  bool may_use(uint64_t bytes);

 private:
  Reservation(Ledger ledger, Fd table, size_t row, FileLock row_lock);
  static Result<Reservation> take_free_row(const Ledger& ledger);
  Claim claim_for(Demand demand, ClaimState state) const;
  // Returns the table, with `own` in this reservation's row.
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
