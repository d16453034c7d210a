#include "workflow/schema/ids.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

constexpr size_t max_id_length = 100;

bool starts_id(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_id(char c) { return starts_id(c) || (c >= '0' && c <= '9') || c == '-'; }

}  // namespace

Result<> Ids::add(std::string_view id) {
  const bool is_new = taken_.insert(to_lower(id)).second;
  if (id.empty() || id.size() >= max_id_length || !starts_id(id.front()) ||
      !std::ranges::all_of(id, continues_id)) {
    return fail("{} is not a valid id", quote(id))
        .help(R"(use fewer than {} letters, digits, "_" and "-", and start with a letter or "_")",
              max_id_length);
  }
  if (id.starts_with("__")) {
    return fail("the id {} starts with \"__\"", quote(id)).help("GitHub reserves these ids; choose another");
  }
  if (!is_new) return fail("the id {} is used twice", quote(id)).help("rename one; ids are case-insensitive");
  return {};
}

bool Ids::contains(std::string_view id) const { return taken_.contains(to_lower(id)); }

std::string Ids::generate(std::string_view hint) {
  auto stem = fmt::format("__{}", hint).substr(0, max_id_length);
  std::ranges::replace_if(stem, [](char c) { return !continues_id(c); }, '_');
  while (true) {
    const int attempt = ++attempts_[to_lower(stem)];
    const auto suffix = attempt == 1 ? "" : fmt::format("_{}", attempt);
    auto id = stem.substr(0, max_id_length - suffix.size()) + suffix;
    if (taken_.insert(to_lower(id)).second) return id;
  }
}

}  // namespace wheelmill::workflow
