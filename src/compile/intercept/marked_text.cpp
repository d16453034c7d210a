#include "compile/intercept/marked_text.hpp"

#include <algorithm>
#include <cctype>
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

constexpr std::string_view spaces = " \t\r\n";

std::string_view without_ending(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Whether the text ends with the start of a call in a template argument, such as `kernel<hash(`.
bool opens_template_argument(std::string_view text) {
  if (!text.ends_with('(')) return false;
  do {
    text.remove_suffix(1);
  } while (!text.empty() && (std::isalnum(static_cast<unsigned char>(text.back())) != 0 ||
                             text.back() == '_' || text.back() == ':'));
  text = without_ending(text, spaces);
  return text.ends_with('<') && !text.ends_with("<<");
}

// Whether a path between these texts is only a part of a message: an argument before others such as the line,
// a part of a longer string, or the operand of <<. Anywhere else, a constant may be computed from its
// characters.
bool is_in_message(std::string_view before, std::string_view after) {
  constexpr size_t longest_look = 200;
  before = before.substr(before.size() - std::min(before.size(), longest_look));
  before = without_ending(without_ending(before.substr(before.find_last_of(";{}") + 1), "L\\"), spaces);
  after = after.substr(0, longest_look);
  const auto next = after.substr(std::min(after.find_first_not_of(spaces), after.size()));
  if (before.contains("constexpr") || before.contains("sizeof") || opens_template_argument(before))
    return false;
  return next.starts_with(',') || next.starts_with('"') || before.ends_with('"') || before.ends_with("<<");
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
      if (file != by_path_.end() &&
          is_in_message(text_.substr(0, start + open), text_.substr(start + close + 1)))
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
