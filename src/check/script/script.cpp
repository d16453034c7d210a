#include "check/script/script.hpp"

#include <algorithm>
#include <utility>

#include "check/types/references.hpp"

namespace wheelmill::check {
namespace {

// A redirection of a command group is applied to at most this many commands in the group.
constexpr size_t max_group_commands = 200;

std::string with_expressions_marked(const workflow::Template& source) {
  auto text = source.text;
  for (size_t i = 0; i < source.expressions.size(); ++i) {
    const auto& expression = source.expressions[i];
    auto mark = expression_mark + std::to_string(i);
    mark.resize(expression.length, expression_padding);
    text.replace(expression.offset, expression.length, mark);
  }
  return text;
}

class ScriptReader {
 public:
  ScriptReader(std::string_view text, bool is_posix)
      : text_(text), is_posix_(is_posix), escape_(is_posix ? '\\' : '`') {}

  std::vector<ScriptCommand> read() && {
    while (at_ < text_.size()) next();
    finish(Link::none);
    return std::move(commands_);
  }

 private:
  struct Block {
    int number = 0;
    size_t first_command = 0;
    bool is_subshell = false;
  };

  bool skip(std::string_view prefix) {
    if (!text_.substr(at_).starts_with(prefix)) return false;
    at_ += prefix.size();
    return true;
  }
  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size()); }
  void skip_to_line_end() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void next() {
    const char character = peek();
    if (character == escape_ && peek(1) == '\n') {
      at_ += 2;
      return;
    }
    switch (character) {
      case ' ':
      case '\t': return skip_blanks();
      case '#': return skip_to_line_end();
      case '\n':
        ++at_;
        finish(Link::none);
        return skip_here_documents();
      case ';': ++at_; return finish(Link::none);
      case '|': return finish(skip("||") ? Link::if_failure : (++at_, Link::pipe));
      case '&':
        if (skip("&&")) return finish(Link::if_success);
        ++at_;
        if (is_posix_ && peek() != '>') finish(Link::none);
        return;
      case '>':
      case '<': return redirection();
      case ')': ++at_; return closing_parenthesis();
      default: break;
    }
    if (character >= '0' && character <= '9' && peek(1) == '>') {
      ++at_;
    } else if (is_posix_ ? character == '(' && peek(1) != '(' && peek(1) != ')' : character == '{') {
      ++at_;
      finish(Link::none);
      open(true, is_posix_);
    } else if (!is_posix_ && skip("}")) {
      finish(Link::none);
      close();
    } else {
      add(argument());
    }
  }

  // A `)` ends either a subshell or a pattern in a `case` statement.
  void closing_parenthesis() {
    if (!blocks_.empty() && blocks_.back().is_subshell) {
      finish(Link::none);
      return close();
    }
    current_ = {};
    if (!blocks_.empty()) blocks_.back().number = ++last_block_;
  }

  void redirection() {
    const bool is_document = !skip("<<<") && (skip("<<-") || skip("<<"));
    const bool is_output = !is_document && (skip(">>") || skip(">"));
    if (!is_document && !is_output) skip("<");
    const bool is_descriptor = skip("&");
    skip_blanks();
    auto target = argument().text;
    if (is_document) documents_.push_back(target);
    if (is_output && !is_descriptor) current_.outputs.push_back(std::move(target));
  }

  void skip_here_documents() {
    for (const auto& delimiter : std::exchange(documents_, {})) {
      for (bool found = false; !found && at_ < text_.size(); skip("\n")) {
        const size_t start = at_;
        skip_to_line_end();
        found = trim(text_.substr(start, at_ - start)) == delimiter;
      }
    }
  }

  Argument argument() {
    Argument result{.offset = at_};
    char quote = 0;
    const auto copy_to = [&](size_t end) {
      result.text += text_.substr(at_, end - at_);
      at_ = end;
    };
    while (at_ < text_.size()) {
      const char character = text_[at_];
      if (is_name_character(character)) {
        copy_to(std::find_if_not(text_.begin() + at_, text_.end(), is_name_character) - text_.begin());
        continue;
      }
      if (quote == 0 &&
          (std::string_view(" \t\n;|&<>)").contains(character) || (character == '}' && !is_posix_))) {
        break;
      }
      if (quote == 0 ? character == '"' || character == '\'' : character == quote) {
        quote = quote == 0 ? character : '\0';
        ++at_;
      } else if (quote == '\'' || (character == escape_ && at_ + 1 < text_.size())) {
        if (quote != '\'' && text_[++at_] == '\n') {
          ++at_;
          continue;
        }
        result.text += text_[at_] == '$' ? plain_dollar : text_[at_];
        ++at_;
      } else if (character == '$' && (peek(1) == '(' || peek(1) == '{')) {
        copy_to(past_brackets(text_, at_ + 1));
      } else if (quote == 0 && (character == '(' || (character == '{' && !is_posix_))) {
        copy_to(past_brackets(text_, at_));
      } else if (character == '`') {
        copy_to(std::min(text_.find('`', at_ + 1), text_.size() - 1) + 1);
      } else {
        result.text += text_[at_++];
      }
    }
    result.length = at_ - result.offset;
    return result;
  }

  void open(bool is_conditional, bool is_subshell = false) {
    blocks_.push_back({is_conditional ? ++last_block_ : block(), commands_.size(), is_subshell});
  }
  void close() {
    if (blocks_.empty()) return;
    closed_from_ = blocks_.back().first_command;
    blocks_.pop_back();
  }
  int block() const { return blocks_.empty() ? 0 : blocks_.back().number; }

  // Handles shell keywords such as `if` and `done`. Returns true if the word is not part of a command.
  bool take_keyword(std::string_view word) {
    if (word == "{" && !current_.arguments.empty()) {
      const auto& last = current_.arguments.back().text;
      if (current_.arguments[0].text != "function" && !last.ends_with("()")) return false;
      current_ = {};
      open(true);
      return true;
    }
    if (current_.length > 0 || word.size() > 5) return false;
    if (word == "{") open(link_ != Link::none);
    if (is_any_of(word, "if while until for case")) open(true);
    if (is_any_of(word, "fi done esac }")) close();
    if (is_any_of(word, "else elif") && !blocks_.empty()) blocks_.back().number = ++last_block_;
    return is_any_of(word, "{ } if then else elif fi while until do done esac !");
  }

  void add(Argument word) {
    if (is_posix_ && take_keyword(word.text)) return;
    if (current_.length == 0) current_.offset = word.offset;
    current_.length = word.offset + word.length - current_.offset;
    if (is_posix_ && current_.arguments.empty()) {
      const auto name = name_at(text_.substr(word.offset, word.length));
      const auto rest = std::string_view(word.text).substr(name.size());
      if (!name.empty() && (rest.starts_with('=') || rest.starts_with("+="))) {
        word.text =
            rest[0] == '+' ? fmt::format("${{{}}}{}", name, rest.substr(2)) : std::string(rest.substr(1));
        current_.assignments.push_back({std::string(name), std::move(word), declarer_ == "export"});
        return;
      }
      if (is_any_of(word.text, "export local declare readonly")) declarer_ = word.text;
      if (!declarer_.empty() || is_any_of(word.text, "sudo env time")) return;
    }
    current_.arguments.push_back(std::move(word));
  }

  // Converts `$name = ...` or `$env:NAME = ...` to an assignment. The spaces are optional.
  void take_powershell_assignment() {
    if (current_.arguments.empty() || text_[current_.offset] != '$') return;
    Strings words;
    for (const auto& argument : current_.arguments) words.push_back(argument.text);
    const auto whole = join(words, " ");
    const bool is_exported = equal_ignoring_case(whole.substr(1, 4), "env:");
    auto rest = std::string_view(whole).substr(is_exported ? 5 : 1);
    const std::string name(name_at(rest));
    rest = trim(rest.substr(name.size()));
    if (name.empty() || !(rest.starts_with('=') || rest.starts_with("+="))) return;
    const auto before = rest[0] == '+' ? "${" + name + "}" : "";
    const auto value = before + std::string(trim(rest.substr(rest.find('=') + 1)));
    current_.assignments.push_back({name, {value, current_.offset, current_.length}, is_exported});
    current_.arguments.clear();
  }

  void finish(Link after) {
    declarer_.clear();
    const size_t group = std::exchange(closed_from_, std::string::npos);
    if (current_.length == 0) {
      for (size_t i = group; i < commands_.size() && i - group < max_group_commands; ++i) {
        if (commands_[i].outputs.empty() && !current_.outputs.empty())
          commands_[i].outputs = {current_.outputs[0]};
      }
      if (after != Link::none) link_ = after;
    } else {
      if (!is_posix_) take_powershell_assignment();
      current_.before = std::exchange(link_, after);
      current_.after = after;
      current_.block = block();
      commands_.push_back(std::move(current_));
    }
    current_ = {};
  }

  std::string_view text_;
  bool is_posix_;
  char escape_;
  size_t at_ = 0;
  std::vector<ScriptCommand> commands_;
  ScriptCommand current_;
  Link link_ = Link::none;
  std::string declarer_;  // The current command's keyword, such as `export` or `local`.
  Strings documents_;     // The delimiters of the here-documents that follow this line.
  std::vector<Block> blocks_;
  int last_block_ = 0;
  size_t closed_from_ = std::string::npos;  // The index of the first command in the block that just ended.
};

}  // namespace

std::string ScriptCommand::program() const {
  if (arguments.empty()) return {};
  const std::string_view path = arguments[0].text;
  return to_lower(path.substr(path.find_last_of("/\\") + 1));
}

bool ScriptCommand::has(std::string_view argument) const {
  return std::ranges::find(arguments, argument, &Argument::text) != arguments.end();
}

bool Script::is_in_expression(std::string_view part) const {
  const auto at = static_cast<size_t>(part.data() - text.data());
  const auto next = std::ranges::upper_bound(expressions, at, {}, &workflow::Embedded::offset);
  return next != expressions.begin() && at < std::prev(next)->offset + std::prev(next)->length;
}

std::vector<std::string_view> Script::members_read_in(std::string_view part, std::string_view context) const {
  std::vector<std::string_view> names;
  const auto start = static_cast<size_t>(part.data() - text.data());
  auto expression = std::ranges::lower_bound(expressions, start, {}, &workflow::Embedded::offset);
  for (; expression != expressions.end() && expression->offset < start + part.size(); ++expression)
    std::ranges::copy(members_read(expression->tree, context), std::back_inserter(names));
  return names;
}

Script parse_script(const workflow::Template& source, Dialect dialect) {
  Script script{.dialect = dialect, .text = source.text, .expressions = source.expressions};
  if (script.is_posix() || dialect == Dialect::powershell) {
    script.commands = ScriptReader(with_expressions_marked(source), script.is_posix()).read();
  }
  return script;
}

}  // namespace wheelmill::check
