// File patterns as GitHub's actions read them: `*`, `?` and `[a-z]` within a name, `**` across directories,
// and a leading `!` to take back earlier matches. A pattern that matches a directory matches all within it.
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

// One pattern a line; blank lines and `#` comments are dropped. Relative patterns start at `directory`.
Result<std::vector<Glob>> parse_globs(std::string_view lines, std::string_view directory,
                                      std::string_view home);

// The longest paths without wildcards that hold every match, none inside another.
Strings search_roots(const std::vector<Glob>& globs);

// Whether the last of the globs to match an absolute path is not a negated one.
bool matches(const std::vector<Glob>& globs, std::string_view path);

// The files that match, in a depth-first walk by name that follows links. Without `hidden`, nothing whose
// name starts with a dot is entered or listed.
Strings find_files(const std::vector<Glob>& globs, bool hidden);

// A pattern that matches just this text.
std::string escape_glob(std::string_view text);

}  // namespace wheelmill
