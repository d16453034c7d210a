#include "compile/storage/history.hpp"

#include <ctime>

#include "compile/hasher.hpp"
#include "compile/storage/cache_files.hpp"

namespace wheelmill::compile {
namespace {

// Enough for the CUDA and torch versions of a usual matrix.
constexpr size_t max_compiles_in_history = 8;

struct History {
  Explanation last;
  // The key and the ingredients of each compile, with the latest first.
  std::vector<std::pair<std::string, Ingredients>> compiles;

  static auto fields(auto& self) { return std::tie(self.last, self.compiles); }
};

std::string history_key(const std::string& source) { return Hasher().add("history 1").add(source).digest(); }

History load_history(Storage& storage, const std::string& source) {
  return load<History>(storage, Section::sources, history_key(source)).value_or(History{});
}

// If two cells update one history at the same time, one of the updates is lost.
void store_history(Storage& storage, const std::string& source, History history, Strings reasons) {
  history.last = {source, std::time(nullptr), std::move(reasons)};
  std::ignore = store(storage, Section::sources, history_key(source), history);
}

Strings reasons_for(const History& history, const std::string& key, const Ingredients& ingredients,
                    const std::string& python_use) {
  if (history.compiles.empty()) return {"the cache has no earlier compile of this file"};
  Strings fewest;
  for (const auto& [earlier_key, earlier] : history.compiles) {
    if (earlier_key == key) return {"nothing changed, but its object was evicted or damaged"};
    auto found = differences(earlier, ingredients, python_use);
    if (found.empty())
      found = {
          "the preprocessor's messages, a path in the object, or one of the build's prefix maps changed"};
    if (fewest.empty() || found.size() < fewest.size()) fewest = std::move(found);
  }
  return fewest;
}

bool ends_with_path(const std::string& path, const std::string& end) {
  return path == end || path.ends_with("/" + end);
}

}  // namespace

Strings note_compiled(Storage& storage, const std::string& source, const std::string& key,
                      const Ingredients& ingredients, const std::string& python_use) {
  auto history = load_history(storage, source);
  auto reasons = reasons_for(history, key, ingredients, python_use);
  std::erase_if(history.compiles, [&](const auto& compile) { return compile.first == key; });
  history.compiles.emplace(history.compiles.begin(), key, ingredients);
  if (history.compiles.size() > max_compiles_in_history) history.compiles.pop_back();
  store_history(storage, source, std::move(history), reasons);
  return reasons;
}

void note_uncached(Storage& storage, const std::string& source, const std::string& reason) {
  store_history(storage, source, load_history(storage, source), {"it cannot be cached: " + reason});
}

Result<std::vector<Explanation>> explain(const std::string& objects, const std::string& name,
                                         size_t max_count) {
  const auto wanted = name.empty() ? name : normal_path(name);
  std::vector<Explanation> found;
  for (const auto& file : TRY(stored_files(objects))) {
    if (found.size() == max_count) break;
    if (file.section != Section::sources || file.key.empty()) continue;
    // Only the first field of the History is decoded. The file is read directly, so that `cache explain` does
    // not count as a use.
    const auto encoded = unpack(file.key, read_file(file.path).value_or("")).value_or("");
    std::string_view rest = encoded;
    Explanation last;
    if (!codec::take(rest, last)) continue;
    if (wanted.empty() || ends_with_path(last.source, wanted) || ends_with_path(wanted, last.source))
      found.push_back(std::move(last));
  }
  return found;
}

}  // namespace wheelmill::compile
