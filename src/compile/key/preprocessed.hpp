// Reading a preprocessor's output: which files it names, and whether the compile will read others.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "compile/hasher.hpp"
#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

// A name in a line marker.
struct NamedFile {
  std::string path;
  bool is_read = false;  // Otherwise it is only a name, such as <built-in> or that of a #line directive.
  bool is_system = false;
};

// The files of a compile's passes, in the order in which they first appear. That order is part of the key,
// so a place in the list means the same file in every cell.
struct FileList {
  std::vector<NamedFile> files;
  std::unordered_map<std::string, size_t> places;  // By the name as markers quote it.
};

// Hashes the text, each line's place with its file's name mapped, and adds those files to the list. Whether a
// place was reached by a marker or by empty lines does not count, and neither do the headers of twins.hpp.
//
// A raw string may hold a line that looks like a marker. That does no harm: the text is only hashed, never
// compiled, and the key has the bytes of the file with the string too.
void hash_preprocessed(std::string_view text, const PathMap& paths, FileList& list, Hasher& hasher);

// Whether the compiler proper may put a file's name into the code, as std::source_location does.
bool asks_for_file_names(std::string_view text);

// How the code uses string literals that begin with a path, such as __FILE__ expands to.
enum class PathUse { none, as_text, as_size };
PathUse find_path_use(std::string_view text, std::string_view path);

// Fails when the text makes the compiler or assembler read a file that no marker names.
Result<> check_self_contained(std::string_view text);

}  // namespace wheelmill::compile
