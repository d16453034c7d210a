#include "wheel/packaging/name.hpp"

#include <algorithm>

#include "wheel/packaging/scanning.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::wheel {
namespace {

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || is_digit(c) || punctuation.contains(c);
  });
}

Result<Strings> parse_tag_set(std::string_view text) {
  Strings tags;
  for (const auto tag : split(text, '.')) {
    if (!is_made_of(tag, "_")) return fail("\"{}\" is not a tag", text);
    tags.emplace_back(tag);
  }
  return tags;
}

Result<Name> parse_parts(std::string_view file) {
  if (!file.ends_with(".whl")) return fail("it does not end in .whl");
  if (file.size() > 255) return fail("it is too long");
  const auto parts = split(file.substr(0, file.size() - 4), '-');
  const size_t count = parts.size();
  if (count != 5 && count != 6) return fail("it has {}, not 5 or 6", count_of(count, "part"));
  if (!is_made_of(parts[0], "._") || !is_made_of(parts[0].substr(0, 1), "")) {
    return fail("\"{}\" is not a valid project name", parts[0]);
  }
  if (!is_made_of(parts[1], "._+!") || !parse_version(parts[1]))
    return fail("\"{}\" is not a version", parts[1]);
  if (count == 6 && (!is_made_of(parts[2], "._") || !is_digit(parts[2][0]))) {
    return fail("the build tag \"{}\" does not start with a digit", parts[2]);
  }
  Name name{std::string(parts[0]), std::string(parts[1]), std::string(count == 6 ? parts[2] : "")};
  name.pythons = TRY(parse_tag_set(parts[count - 3]));
  name.abis = TRY(parse_tag_set(parts[count - 2]));
  name.platforms = TRY(parse_tag_set(parts[count - 1]));
  return name;
}

}  // namespace

Result<Name> parse_name(std::string_view file) {
  auto name = parse_parts(file);
  if (name) return name;
  return fail("{} is not a valid wheel name: {}", harmless(file), harmless(name.error().message))
      .help("the form is PROJECT-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl");
}

std::string to_file_name(const Name& name) {
  return fmt::format("{}-{}{}-{}-{}-{}.whl", name.project, name.version,
                     name.build.empty() ? "" : "-" + name.build, join(name.pythons, "."),
                     join(name.abis, "."), join(name.platforms, "."));
}

Strings expand_tags(const Name& name) {
  Strings tags;
  for (const auto& python : name.pythons) {
    for (const auto& abi : name.abis) {
      for (const auto& platform : name.platforms) {
        tags.push_back(to_lower(fmt::format("{}-{}-{}", python, abi, platform)));
      }
    }
  }
  return tags;
}

std::string normal_project(std::string_view project) {
  std::string normal;
  for (const char c : to_lower(project)) {
    if (c != '-' && c != '_' && c != '.') {
      normal += c;
    } else if (!normal.ends_with('-')) {
      normal += '-';
    }
  }
  return normal;
}

}  // namespace wheelmill::wheel
