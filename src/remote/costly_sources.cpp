#include "remote/costly_sources.hpp"

#include <algorithm>

#include "base/codec.hpp"

namespace wheelmill::remote {

StoreResult<Strings> CostlySources::read_list() {
  const auto found = TRY(store_.get({names_.costly_sources()}));
  return found ? codec::decode<Strings>(found->value).value_or(Strings{}) : Strings{};
}

bool CostlySources::contains(const std::string& source) {
  const std::lock_guard lock(mutex_);
  if (!listed_) {
    auto list = read_list();
    if (!list) return false;
    listed_ = *std::move(list);
  }
  return std::ranges::count(*listed_, Names::short_digest(source)) > 0;
}

void CostlySources::add(const std::string& source) {
  const std::lock_guard lock(mutex_);
  auto digest = Names::short_digest(source);
  if (!listed_ || std::ranges::count(*listed_, digest) == 0) unsaved_.push_back(std::move(digest));
}

void CostlySources::save() {
  constexpr size_t max_listed = 20'000;
  std::unique_lock lock(mutex_);
  auto list = unsaved_;
  lock.unlock();
  const size_t count = list.size();
  const auto earlier = count == 0 ? StoreResult<Strings>{} : read_list();
  if (count == 0 || !earlier) return;
  list.insert(list.end(), earlier->begin(), earlier->end());
  list.resize(std::min(list.size(), max_listed));
  if (!store_.put(names_.costly_sources(), codec::encode(list))) return;
  lock.lock();
  unsaved_.erase(unsaved_.begin(), unsaved_.begin() + static_cast<ptrdiff_t>(count));
  listed_ = std::move(list);
}

}  // namespace wheelmill::remote
