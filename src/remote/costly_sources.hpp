// The small host files that are slow to compile.
//
// Most small files compile faster than a request is answered, so they are not looked up. But a few templates
// can make a small file take minutes. The machine that finds this out uploads the object, and adds the file
// to a list in the store. If two machines write the list at once, a file is missing until it is compiled
// again.
#pragma once

#include <mutex>

#include "remote/guarded_store.hpp"
#include "remote/names.hpp"

namespace wheelmill::remote {

// Several threads may use one CostlySources at once.
class CostlySources {
 public:
  // The arguments must outlive this object.
  CostlySources(GuardedStore& store, const Names& names) : store_(store), names_(names) {}

  // The first call reads the list.
  bool contains(const std::string& source);
  void add(const std::string& source);
  // Adds the new files to the store's list, if there are any.
  void save();

 private:
  StoreResult<Strings> read_list();

  GuardedStore& store_;
  const Names& names_;
  std::mutex mutex_;
  std::optional<Strings> listed_;  // Short digests of paths, with the newest first.
  Strings unsaved_;
};

}  // namespace wheelmill::remote
