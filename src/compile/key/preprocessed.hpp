// Analyses a preprocessor's output: which files it names, and whether the compile will read any others.
//
// The line markers in the text contain a cell's own paths, so the text cannot be hashed as it is.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "compile/hasher.hpp"
#include "compile/plan/path_map.hpp"

namespace wheelmill::compile {

// A file name from a line marker.
struct NamedFile {
  std::string path;
  bool is_read = false;  // False for a mere name, such as <built-in> or the name in a #line directive.
  bool is_system = false;

  static auto fields(auto& self) { return std::tie(self.path, self.is_read, self.is_system); }
};

// The files of a compile's passes, in the order in which they first appear. That order is part of the key, so
// an index into the list means the same file in every cell.
struct FileList {
  std::vector<NamedFile> files;
  // The index of each file, by its name as line markers spell it.
  std::unordered_map<std::string, size_t> indexes;
};

// Hashes the text and the position of each line, with file names mapped, and adds the files to the list. It
// makes no difference whether a position was reached by a marker or by empty lines. The headers that
// duplicate_headers.hpp describes are left out.
//
// A raw string may contain a line that looks like a marker. That is harmless: the text is only hashed here,
// and the key also covers the bytes of the file that contains the string.
void hash_preprocessed(std::string_view text, const PathMap& paths, FileList& list, Hasher& hasher);

// Whether a file's name may enter the code after preprocessing, as it does with std::source_location.
bool asks_for_file_names(std::string_view text);
// Whether the code uses __PRETTY_FUNCTION__ other than in an assertion's message. Libraries hash it at
// compile time to get an id for each type, and the string itself then never reaches the object.
bool asks_for_type_names(std::string_view text);

// Whether a string literal looks like the expansion of __DATE__, __TIME__ or __TIMESTAMP__.
bool has_clock_literal(std::string_view text);

// How the code uses string literals that begin with `path`, such as the expansion of __FILE__. `as_size`
// means that a literal's length may matter, as it does in sizeof.
enum class PathUse { none, as_text, as_size };
PathUse find_path_use(std::string_view text, std::string_view path);

// Fails when the text makes the compiler or assembler read a file that no marker names.
Result<> check_self_contained(std::string_view text);

}  // namespace wheelmill::compile
