// Reads and edits the text files in a .dist-info directory: METADATA and WHEEL, which are lists of headers,
// and RECORD, which is CSV. Edits work on the text itself, so that everything else in a file stays unchanged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// Returns all values of a header. The name is case-insensitive, and continuation lines are joined.
Strings header_values(std::string_view text, std::string_view name);
// Returns the first value of a header, or "" if there is none.
std::string header_value(std::string_view text, std::string_view name);
// Returns the text with the header's values replaced. All other bytes are unchanged.
std::string with_header(std::string_view text, std::string_view name, const Strings& values);

struct RecordRow {
  std::string path;
  std::string hash;  // "sha256=" and the digest, or empty.
  std::string size;

  bool operator==(const RecordRow&) const = default;
};

Result<std::vector<RecordRow>> parse_record(std::string_view text);
// The result includes the line ending.
std::string to_text(const RecordRow& row);

}  // namespace wheelmill::wheel
