#include "base/glob.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace wheelmill {
namespace {

struct Match {
  bool whole = false;    // The path, or a directory above it, matches.
  bool partial = false;  // Something below the path could match.
};

// Tracks all possible positions in the pattern at once, so that many `**` cause no backtracking.
Match match(const Glob& glob, std::string_view path) {
  const size_t size = glob.names.size();
  std::vector<bool> reached(size + 1);
  const auto skip_empty_stars = [&] {
    for (size_t i = 0; i < size; ++i)
      reached[i + 1] = reached[i + 1] || (reached[i] && glob.names[i] == "**");
  };
  reached[0] = true;
  skip_empty_stars();
  for (const auto part : split(path, '/')) {
    if (part.empty() || reached[size]) continue;
    const std::string name(part);
    std::vector<bool> next(size + 1);
    for (size_t i = 0; i < size; ++i) {
      if (!reached[i]) continue;
      if (glob.names[i] == "**") {
        next[i] = true;
      } else if (matches_name(glob.names[i], name)) {
        next[i + 1] = true;
      }
    }
    reached = std::move(next);
    skip_empty_stars();
  }
  return {reached[size], reached != std::vector<bool>(size + 1)};
}

// If the pattern has no wildcard, returns the only name that it matches.
std::optional<std::string> literal(std::string_view pattern) {
  std::string name;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\' && i + 1 < pattern.size()) {
      ++i;
    } else if (pattern[i] == '*' || pattern[i] == '?' ||
               (pattern[i] == '[' && pattern.substr(i).contains(']'))) {
      return std::nullopt;
    }
    name += pattern[i];
  }
  return name;
}

struct Walk {
  const std::vector<Glob>& globs;
  bool hidden;
  Strings files;
  Strings open_directories;  // Real paths, to detect a cycle of links.

  void visit(const std::string& path) {
    const auto could_match = [&](const Glob& glob) { return !glob.negated && match(glob, path).partial; };
    if ((!hidden && file_name(path).starts_with('.')) || std::ranges::none_of(globs, could_match)) return;
    const auto info = file_info(path);
    if (info && info->kind == FileKind::file && matches(globs, path)) files.push_back(path);
    if (!info || info->kind != FileKind::directory) return;

    const auto real = real_path(path).value_or(path);
    if (std::ranges::find(open_directories, real) != open_directories.end()) return;
    open_directories.push_back(real);
    for (const auto& name : list_directory(path).value_or(Strings{})) visit(join_path(path, name));
    open_directories.pop_back();
  }
};

}  // namespace

Result<std::vector<Glob>> parse_globs(std::string_view lines, std::string_view directory,
                                      std::string_view home) {
  std::vector<Glob> globs;
  for (const auto line : split_lines(lines)) {
    auto text = trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    Glob glob;
    for (; text.starts_with('!'); text = trim(text.substr(1))) glob.negated = !glob.negated;

    const bool from_home = text == "~" || text.starts_with("~/");
    const auto path =
        from_home ? escape_glob(home) + std::string(text.substr(1)) : join_path(escape_glob(directory), text);
    for (const auto name : split(path, '/')) {
      if (name == "..")
        return fail("the pattern \"{}\" contains \"..\", which GitHub does not allow", trim(line));
      if (!name.empty() && name != ".") glob.names.emplace_back(name);
    }
    // A trailing slash means that only directories match.
    if (text.ends_with('/') && !glob.names.empty() && !literal(glob.names.back()))
      glob.names.emplace_back("*");
    globs.push_back(std::move(glob));
  }
  return globs;
}

Strings search_roots(const std::vector<Glob>& globs) {
  Strings roots;
  for (const auto& glob : globs) {
    if (glob.negated) continue;
    std::string root = "/";
    for (const auto& pattern : glob.names) {
      const auto name = literal(pattern);
      if (!name) break;
      root = join_path(root, *name);
    }
    if (std::ranges::any_of(roots, [&](const auto& other) { return is_within(root, other); })) continue;
    std::erase_if(roots, [&](const auto& other) { return is_within(other, root); });
    roots.push_back(root);
  }
  return roots;
}

bool matches(const std::vector<Glob>& globs, std::string_view path) {
  bool matched = false;
  for (const auto& glob : globs) {
    if (glob.negated == matched && match(glob, path).whole) matched = !matched;
  }
  return matched;
}

Strings find_files(const std::vector<Glob>& globs, bool hidden) {
  Walk walk{globs, hidden};
  for (const auto& root : search_roots(globs)) walk.visit(root);
  return std::move(walk.files);
}

std::string escape_glob(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view("\\*?[").contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace wheelmill
