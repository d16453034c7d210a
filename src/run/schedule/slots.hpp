// Limits how many jobs are on the machine at once, and lets them on in the order in which they asked.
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
  // A place in the queue, and then a slot, until it is destroyed.
  class Ticket {
   public:
    explicit Ticket(Slots& slots);
    Ticket(const Ticket&) = delete;
    ~Ticket();

    // False when stopped first.
    bool wait(const std::stop_token& stop);

   private:
    Slots& slots_;
  };

  explicit Slots(size_t count) : count_(count) {}

 private:
  size_t count_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<const Ticket*> queue_;  // The first `count_` have a slot.
};

// Several queues, each made when it is first asked for.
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
