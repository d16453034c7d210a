// The text files of a .dist-info directory: METADATA and WHEEL, which are headers, and RECORD, which is CSV.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// The values of a header, whose name is in any case. Folded lines are joined.
Strings header_values(std::string_view text, std::string_view name);
// The first of them; empty when there is none.
std::string header_value(std::string_view text, std::string_view name);
// The text with these values in place of the header's own. Every other byte stays.
std::string with_header(std::string_view text, std::string_view name, const Strings& values);

struct RecordRow {
  std::string path;
  std::string hash;  // "sha256=" and the digest, or empty.
  std::string size;

  bool operator==(const RecordRow&) const = default;
};

Result<std::vector<RecordRow>> parse_record(std::string_view text);
// With its line ending.
std::string to_text(const RecordRow& row);

}  // namespace wheelmill::wheel
