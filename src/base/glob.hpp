// File patterns with the rules of GitHub's actions, which differ from the shell's.
//
// `*`, `?` and `[a-z]` match within one name, and `**` matches across directories. A leading `!` excludes
// files that earlier patterns matched. A pattern that matches a directory also matches everything in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill {

struct Glob {
  bool negated = false;
  Strings names;  // One pattern for each level below the root directory.
};

// Parses one pattern per line, and skips blank lines and `#` comments. Relative patterns start at
// `directory`.
Result<std::vector<Glob>> parse_globs(std::string_view lines, std::string_view directory,
                                      std::string_view home);

// The directories or files to search: the longest paths without wildcards that contain every match. No root
// is inside another.
Strings search_roots(const std::vector<Glob>& globs);

// Whether the globs select an absolute path. The last glob that matches the path decides.
bool matches(const std::vector<Glob>& globs, std::string_view path);

// Returns the matching files. The search is depth-first, in name order, and follows links. Unless `hidden` is
// set, it skips files and directories whose names start with a dot.
Strings find_files(const std::vector<Glob>& globs, bool hidden);

// Returns a pattern that matches only this exact text.
std::string escape_glob(std::string_view text);

}  // namespace wheelmill
