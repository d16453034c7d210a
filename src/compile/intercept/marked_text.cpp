#include "compile/intercept/marked_text.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/files.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Windows ignores case, and takes either slash.
std::string comparable_path(std::string_view path) {
  return normal_path(to_lower(replace_all(path, "\\", "/")));
}

// Parts of the names of functions that only report a path: the C library's, and those of torch 2.11's
// headers.
constexpr std::string_view reporting_names =
    "assert checkfail checkmsg _check_ printf throw exception error logger guard_ expect_true "
    "statically_known asintarrayrefslow";

std::string_view without_ending(std::string_view text, std::string_view characters = " \t\r\n") {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Returns the name of the function whose arguments are still open at the end of the text.
std::string open_call(std::string_view text) {
  int depth = 0;
  bool is_in_string = false;
  for (; !text.empty() && depth >= 0; text.remove_suffix(1)) {
    if (text.back() == '"' && !text.ends_with("\\\"")) is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (text.back() == ';') return "";
    if (text.back() == ')' || text.back() == '}') ++depth;
    if (text.back() == '(' || text.back() == '{') --depth;
  }
  const auto name = to_lower(without_ending(text));
  return name.substr(name.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") + 1);
}

// Whether a path after this text is only a part of a message. Anywhere else, cicc may compute a constant from
// its characters, and its output would not show that.
bool is_in_message(std::string_view before) {
  constexpr size_t longest_look = 4000;
  before = before.substr(before.size() - std::min(before.size(), longest_look));
  // The preprocessor's # operator puts the quoted path into another string.
  if (before.ends_with("\"\\")) before.remove_suffix(2);
  before = without_ending(without_ending(before, "L"));
  if (before.ends_with("<<") || before.ends_with("__func__,")) return true;
  if (!before.ends_with('(') && !before.ends_with(',') && !before.ends_with('"')) return false;
  const auto function = open_call(before);
  return std::ranges::any_of(split_words(reporting_names),
                             [&](auto part) { return function.contains(part); });
}

class MarkedTextReader {
 public:
  explicit MarkedTextReader(std::string_view text) : text_(text) {
    for (size_t start = 0; start < text_.size();) {
      const size_t end = std::min(text_.find('\n', start), text_.size() - 1) + 1;
      if (!read_marker(start, end)) read_literals(start, end);
      start = end;
    }
    hasher_.add(text_.substr(hashed_));
  }

  MarkedText result() && {
    for (const auto& [index, spelling] : spellings_) files_[index].spellings.append(spelling).push_back('\n');
    return {hasher_.digest(), std::move(files_)};
  }

 private:
  bool read_marker(size_t start, size_t end) {
    const auto line = trim(text_.substr(start, end - start));
    const size_t quote = line.find('"');
    if (!line.starts_with("#line ") || quote == nowhere || line.find('"', quote + 1) != line.size() - 1)
      return false;
    const auto path = line.substr(quote + 1, line.size() - quote - 2);
    auto known = by_spelling_.find(path);
    if (known == by_spelling_.end()) {
      const auto [file, is_new] = by_path_.try_emplace(comparable_path(path), files_.size());
      if (is_new) files_.push_back(marked_file(path));
      known = by_spelling_.emplace(path, file->second).first;
    }
    replace(path, known->second);
    return true;
  }

  // Looks for a string that starts with a drive, and is the path of a file that a marker has named.
  void read_literals(size_t start, size_t end) {
    const auto line = text_.substr(start, end - start);
    for (size_t open = line.find('"'); open != nowhere; open = line.find('"', open + 1)) {
      if (line.size() - open < 4 || line[open + 2] != ':') continue;
      const size_t close = line.find('"', open + 1);
      if (close == nowhere) return;
      const auto path = line.substr(open + 1, close - open - 1);
      const auto file = by_path_.find(comparable_path(path));
      if (file != by_path_.end() && !trim(line.substr(close + 1, 16)).starts_with('[') &&
          is_in_message(text_.substr(0, start + open)))
        replace(path, file->second);
    }
  }

  void replace(std::string_view path, size_t index) {
    const auto start = static_cast<size_t>(path.data() - text_.data());
    hasher_.add(text_.substr(hashed_, start - hashed_)).add(std::to_string(index)).add(files_[index].name);
    hashed_ = start + path.size();
    spellings_.emplace(index, path);
  }

  std::string_view text_;
  size_t hashed_ = 0;
  Hasher hasher_;
  std::vector<MarkedFile> files_;
  std::unordered_map<std::string_view, size_t> by_spelling_;
  std::unordered_map<std::string, size_t> by_path_;
  std::set<std::pair<size_t, std::string_view>> spellings_;
};

}  // namespace

MarkedText read_marked_text(std::string_view text) { return MarkedTextReader(text).result(); }

MarkedFile marked_file(std::string_view path) {
  return {std::string(path), file_name(comparable_path(path))};
}

}  // namespace wheelmill::compile
