#include "compile/remote/bundle.hpp"

#include <algorithm>

#include "compile/storage/cache_files.hpp"

namespace wheelmill::compile {
namespace {

using BundleItems = std::vector<std::pair<StorageAddress, std::string>>;

}  // namespace

std::string make_bundle(Storage& storage, const std::vector<StorageAddress>& addresses) {
  BundleItems items;
  for (const auto& address : addresses) {
    if (auto value = storage.get(address.first, address.second).value_or(std::nullopt))
      items.emplace_back(address, *std::move(value));
  }
  return codec::encode(items);
}

bool import_bundle(std::string_view bundle, Storage& storage) {
  const auto items = codec::decode<BundleItems>(bundle);
  // A key becomes a file name, so it must be checked.
  const auto is_valid = [](const auto& item) {
    const auto& [section, key] = item.first;
    return is_key(key) &&
           (section == Section::entries || section == Section::phases || section == Section::notes);
  };
  if (!items || !std::ranges::all_of(*items, is_valid)) return false;
  for (const auto& [address, value] : *items) std::ignore = storage.put(address.first, address.second, value);
  return true;
}

}  // namespace wheelmill::compile
