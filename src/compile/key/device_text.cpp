#include "compile/key/device_text.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "base/files.hpp"
#include "compile/key/duplicate_headers.hpp"
#include "compile/key/line_markers.hpp"
#include "compile/key/position_use.hpp"

namespace wheelmill::compile {
namespace {

constexpr size_t none = std::string_view::npos;

// Returns the contents of the raw strings that have several lines. In them, a blank line or a line that looks
// like a marker is data. The search also finds text that only looks like a raw string, which does no harm.
std::vector<std::string_view> long_raw_strings(std::string_view text) {
  constexpr size_t longest_delimiter = 16;
  std::vector<std::string_view> found;
  while (const void* match = memmem(text.data(), text.size(), "R\"", 2)) {
    text.remove_prefix(static_cast<const char*>(match) - text.data() + 2);
    const size_t open = text.substr(0, longest_delimiter + 1).find_first_of("() \\\n");
    if (open == none || text[open] != '(') continue;
    const size_t close = text.find(fmt::format("){}\"", text.substr(0, open)));
    if (close != none && text.substr(0, close).contains('\n')) found.push_back(text.substr(0, close));
  }
  return found;
}

// Splits the text into its code and the positions of that code.
class PositionRemover {
 public:
  explicit PositionRemover(const PassOutput& pass) {
    for (const auto& file : pass.files) files_[file.path].named = &file;
  }

  void read(std::string_view text) {
    code_.reserve(text.size());
    while (!text.empty()) {
      const auto line = take_line(text);
      if (const auto marker = parse_marker(line)) {
        follow(*marker);
        continue;
      }
      if (line.find_first_not_of(" \t") != none) add(line);
      ++line_;
    }
  }

  const std::string& code() const { return code_; }

  DeviceText result(Hasher hasher) const {
    DeviceText text{.digest = hasher.add(code_).add(kinds_).digest()};
    for (const auto* file : order_) {
      text.files.push_back(*file->named);
      text.positions.push_back(Hasher().add(file->positions).digest());
    }
    return text;
  }

 private:
  struct File {
    const NamedFile* named = nullptr;  // Null for a duplicate header, which the pass left out of its list.
    bool is_listed = false;
    std::string positions;
  };

  void follow(const Marker& marker) {
    file_ = &files_[unescape(marker.name)];
    if (order_.empty()) list_file();
    line_ = parse_integer(marker.line).value_or(0);
    if (marker.enters()) ++depth_;
    if (marker.returns()) --depth_;
    is_system_ = marker.flags.contains('3');
    is_extern_c_ = marker.flags.contains('4');
  }

  void list_file() {
    if (file_->named != nullptr && !std::exchange(file_->is_listed, true)) order_.push_back(file_);
  }

  void add(std::string_view line) {
    if (file_->named == nullptr && defines_nothing(line)) return;
    list_file();
    const std::array<int64_t, 2> position{static_cast<int64_t>(kinds_.size()), line_};
    file_->positions.append(reinterpret_cast<const char*>(position.data()), sizeof position);
    code_.append(line).push_back('\n');

    // cicc gives fewer warnings in a system header, and some warnings only in the source file itself. A macro
    // from a system header splits one line of a file into several lines of text.
    const bool is_in_source = !order_.empty() && file_ == order_.front();
    const bool continues_line = std::exchange(previous_, {file_, line_}) == std::pair(file_, line_);
    unsigned kind = 0;
    for (const bool flag : {is_system_, is_extern_c_, is_in_source, depth_ == 0, continues_line})
      kind = kind * 2 + (flag ? 1 : 0);
    kinds_.push_back(static_cast<char>(kind));
  }

  std::unordered_map<std::string, File> files_;
  std::vector<const File*> order_;  // The source file, and then the other files by their first line of code.
  std::string code_;
  std::string kinds_;  // One byte for each line of the code.
  File* file_ = &files_[""];
  int64_t line_ = 0;
  std::pair<File*, int64_t> previous_;
  int depth_ = 0;
  bool is_system_ = false;
  bool is_extern_c_ = false;
};

// A tool may print such a character in another form.
bool may_be_escaped(char c) { return c < ' ' || c > '~' || c == '\\' || c == '"'; }

}  // namespace

Positions DeviceText::positions_named_in(std::string_view output) const {
  Positions named;
  for (size_t i = 0; i < positions.size() && !output.empty(); ++i) {
    const auto name = file_name(files[i].path);
    if (output.contains(name) || std::ranges::any_of(name, may_be_escaped)) named.emplace(i, positions[i]);
  }
  return named;
}

bool DeviceText::has_positions(const Positions& wanted) const {
  return std::ranges::all_of(wanted, [&](const auto& file) {
    return file.first < positions.size() && positions[file.first] == file.second;
  });
}

DeviceText text_with_positions(std::string_view text, const PassOutput& pass, const PathMap& object_paths) {
  Hasher hasher;
  hasher.add("with positions").add(pass.digest);
  for (const auto raw : long_raw_strings(text)) hasher.add(raw);
  PositionRemover remover(pass);
  if (asks_for_file_names(text)) remover.read(text);
  if (asks_for_positions(remover.code())) {
    for (const auto& file : pass.files) hasher.add(object_paths.map(file.path));
  }
  return {.digest = hasher.digest(), .files = pass.files};
}

std::optional<DeviceText> text_without_positions(std::string_view text, const PassOutput& pass) {
  Hasher hasher;
  hasher.add("without positions");
  for (const auto raw : long_raw_strings(text)) {
    // A false marker would give the lines after it wrong positions.
    if (raw.contains("\n# ")) return std::nullopt;
    hasher.add(raw);
  }
  PositionRemover remover(pass);
  remover.read(text);
  if (asks_for_positions(remover.code())) return std::nullopt;
  return remover.result(hasher);
}

}  // namespace wheelmill::compile
