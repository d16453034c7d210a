// Limits how many cells run at the same time.
//
// Unlike a semaphore, it grants slots in the order of the requests, and a stop token can end a wait.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

namespace wheelmill::run {

class Slots {
 public:
  // A place in the queue, which later becomes a slot. The destructor releases it.
  class Ticket {
   public:
    explicit Ticket(Slots& slots);
    Ticket(const Ticket&) = delete;
    ~Ticket();

    // Blocks until the ticket has a slot. Returns false if `stop` has fired.
    bool wait(const std::stop_token& stop);

   private:
    Slots& slots_;
  };

  explicit Slots(size_t count) : count_(count) {}

 private:
  size_t count_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<const Ticket*> queue_;  // The first `count_` tickets have a slot.
};

// Named queues, each created on first use.
class Queues {
 public:
  Slots& find(const std::string& name, size_t count) {
    const std::lock_guard lock(mutex_);
    return queues_.try_emplace(name, count).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Slots> queues_;
};

}  // namespace wheelmill::run
