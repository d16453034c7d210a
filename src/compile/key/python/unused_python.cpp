#include "compile/key/python/unused_python.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "compile/hasher.hpp"
#include "compile/key/declarations.hpp"
#include "compile/key/line_markers.hpp"
#include "compile/key/python/names.hpp"
#include "compile/key/python/on_demand.hpp"

namespace wheelmill::compile {
namespace {

bool only_affects_messages(std::string_view pragma) {
  return pragma.contains(" diagnostic ") || pragma.contains("nv_diag") || pragma.contains(" diag_");
}

// Whether this is one of the declarations of a C library that have no effect until they are used.
bool is_plain_c(const Declaration& declaration) {
  const auto is_from_cpp = [](const Token& token) { return token == "using" || token == "constexpr"; };
  return (declaration.kind == Declaration::Kind::type ||
          declaration.kind == Declaration::Kind::unused_is_free) &&
         !declaration.names.empty() && std::ranges::none_of(declaration.tokens, is_from_cpp);
}

class PythonRemover {
 public:
  PythonRemover(std::string_view text, const std::vector<NamedFile>& files, const PythonHeaders& headers,
                const MacroUses& macro_uses, const PathMap& paths)
      : reader_(text), headers_(headers), macro_uses_(macro_uses), paths_(paths) {
    for (const auto& file : files) listed_.insert(file.path);
    // The compiler calls these without a mention, as in for loops and in copies of structs.
    for (const auto* name : {"begin", "end", "get", "memcmp", "memcpy", "memmove", "memset"})
      on_demand_.mention(name);
  }

  Result<TextWithoutPython> run() {
    while (const auto* declaration = reader_.next()) TRY(take(*declaration));
    hash_unordered();
    // The project's code is checked last, because a template can test for a name that is declared after it.
    for (const auto& [token, use] : project_words_) {
      if (names_.matters_in_project(token.text, use)) return used_at(token);
    }
    return TextWithoutPython{hasher_.digest(), std::move(files_)};
  }

 private:
  struct Source {
    HeaderKind kind = HeaderKind::other;
    bool is_inside_python = false;  // One of Python's headers included it, directly or not.
    bool is_duplicate = false;      // The key leaves it out, as duplicate_headers.hpp describes.
    const std::map<uint32_t, MacroUse>* macro_uses = nullptr;
  };
  struct Macro {
    std::string_view definition;
    bool is_pythons = false;
  };

  Source source_of(const PlacedToken& token) {
    while (sources_.size() < reader_.inclusions().size()) {
      const auto& [name, is_system, parent] = reader_.inclusions()[sources_.size()];
      const auto path = unescape(name);
      const auto kind = headers_.kind_of(path, is_system);
      const auto uses = macro_uses_.find(path);
      sources_.push_back(
          {kind, kind == HeaderKind::python || (!sources_.empty() && sources_[parent].is_inside_python),
           !listed_.contains(path), uses == macro_uses_.end() ? nullptr : &uses->second});
      has_reached_python_ |= kind == HeaderKind::python;
    }
    return sources_[reader_.positions()[token.position].inclusion];
  }

  Failure used_at(const PlacedToken& token, std::string_view name = {}) const {
    const auto path = unescape(reader_.positions()[token.position].name);
    return fail("{}", describe_use(path, token.line, name.empty() ? token.text : name, paths_));
  }

  Result<> take(const Declaration& declaration) {
    auto source = source_of(declaration.tokens.front());
    if (source.is_duplicate && declaration.kind == Declaration::Kind::type) return {};
    // A declaration that spans different kinds of file gets the strictest check.
    size_t position = declaration.tokens.front().position;
    for (const auto& token : declaration.tokens) {
      if (std::exchange(position, token.position) != token.position && source_of(token).kind != source.kind)
        source = {};
    }
    if (declaration.kind == Declaration::Kind::directive) return take_directive(declaration, source);

    const bool is_in_pybind11 = reader_.scope().outermost == "pybind11";
    const bool is_pythons = source.kind == HeaderKind::python || source.kind == HeaderKind::pybind11;
    if (is_in_pybind11) {
      // Its names can be reached only through the namespace's name.
      if (!is_pythons && source.kind != HeaderKind::torch)
        return used_at(declaration.tokens.front(), "pybind11");
      if (declaration.kind == Declaration::Kind::emits_code) hasher_.add(tokens_text(declaration));
      return {};
    }
    if (is_pythons) {
      const auto checked = leave_out(declaration);
      if (!names_.add_from_python(declaration) &&
          names_.first_use(declaration, declaration.tokens.size(), false) == nullptr)
        on_demand_.add(declaration, "");
      return checked;
    }
    if (source.kind == HeaderKind::other) return keep_from_project(declaration, source);

    const bool is_torch = source.kind == HeaderKind::torch;
    for (const auto& token : declaration.tokens) {
      if (!is_torch && has_python_prefix(token.text)) project_words_.emplace_back(token, WordUse::plain);
    }
    const auto* use =
        has_reached_python_ ? names_.first_use(declaration, declaration.tokens.size(), is_torch) : nullptr;
    if (use == nullptr) return keep(declaration, source);
    if (!is_torch) return used_at(*use);
    TRY(leave_out(declaration));
    names_.add_from_torch(declaration);
    return {};
  }

  // Some declarations have an effect although nothing names them: an operator, a specialisation, a
  // using-directive, or a variable. They stay in the key, and must not depend on Python.
  Result<> leave_out(const Declaration& declaration) {
    using enum Declaration::Kind;
    const auto kind = declaration.kind;
    if (kind == assertion) return {};
    if (kind != emits_code && kind != using_directive) {
      // An operator or a specialisation for one of Python's types is chosen only for that type.
      if (!declaration.names.empty() ||
          names_.first_use(declaration, declaration.head_size, false) != nullptr)
        return {};
    }
    if (const auto* use = names_.first_use(declaration, declaration.tokens.size(), false))
      return used_at(*use);
    hasher_.add(reader_.scope().namespaces).add(tokens_text(declaration));
    mention_words(declaration);
    return {};
  }

  Result<> keep_from_project(const Declaration& declaration, const Source& source) {
    for (size_t i = 0; i < declaration.tokens.size(); ++i) {
      const auto& token = declaration.tokens[i];
      if (const auto* uses = source_of(token).macro_uses; uses != nullptr && uses->contains(token.line))
        return used_at(token, uses->at(token.line).name);
      if (!token.is_word()) continue;
      const auto use = use_of_word(declaration, i);
      if (seen_in_project_.at(static_cast<size_t>(use)).insert(token.text).second)
        project_words_.emplace_back(token, use);
    }
    return keep(declaration, source);
  }

  Result<> keep(const Declaration& declaration, const Source& source) {
    using enum Declaration::Kind;
    const auto& scope = reader_.scope();
    // Python.h includes some headers inside extern "C", which does not matter for a type.
    const auto context = pragmas_.back() + std::string(declaration.kind == type ? "" : scope.linkage);
    const bool is_ordered = source.kind != HeaderKind::system || !source.is_inside_python;
    const bool has_body = declaration.kind != type && declaration.head_size < declaration.tokens.size();
    // What such a declaration mentions counts only once the declaration itself is mentioned.
    const bool is_on_demand =
        source.kind == HeaderKind::system && scope.namespaces.empty() && is_plain_c(declaration);
    if (is_on_demand)
      on_demand_.add(declaration, context + (has_body ? placed_text(declaration, false) : ""));
    if (is_on_demand && !is_ordered) return {};
    for (const auto& token : declaration.tokens) {
      if (token.kind == Token::Kind::directive) TRY(hash_macros_in(token));
    }
    if (!is_on_demand) mention_words(declaration);
    const auto text = scope.namespaces + context + placed_text(declaration, is_ordered);
    if (is_ordered) {
      hash_unordered();
      hasher_.add(text);
    } else {
      unordered_.insert(text);
    }
    return {};
  }

  Result<> take_directive(const Declaration& declaration, const Source& source) {
    const auto& token = declaration.tokens.front();
    const bool is_pythons = source.kind == HeaderKind::python || source.kind == HeaderKind::pybind11;
    Lexer lexer(token.text.substr(1));
    const auto keyword = lexer.next();
    if (keyword == "define") {
      macros_[lexer.next().text] = {token.text, is_pythons};
    } else if (keyword == "undef") {
      macros_.erase(lexer.next().text);
    } else if (only_affects_messages(token.text)) {
      if (source.kind == HeaderKind::other) return keep(declaration, source);
    } else {
      follow_pragma(token.text);
      if (!is_pythons) return keep(declaration, source);
      hasher_.add(token.text);
    }
    return {};
  }

  // A pragma such as `pack` changes the declarations after it, and the key leaves out the order of some of
  // those.
  void follow_pragma(std::string_view pragma) {
    if (pragma.contains("pop") && pragmas_.size() > 1) return pragmas_.pop_back();
    auto state = Hasher().add(pragmas_.back()).add(pragma).digest().substr(0, 16);
    if (pragma.contains("push")) pragmas_.emplace_back();
    pragmas_.back() = std::move(state);
  }

  // gcc and clang expand the macros in some pragmas after preprocessing.
  Result<> hash_macros_in(const PlacedToken& pragma) {
    std::unordered_set<std::string_view> seen;
    for (std::vector pending{pragma.text}; !pending.empty();) {
      Lexer lexer(pending.back().substr(1));
      pending.pop_back();
      for (auto word = lexer.next(); word.kind != Token::Kind::end; word = lexer.next()) {
        if (names_.matters_in_project(word.text, WordUse::plain)) return used_at(pragma, word.text);
        on_demand_.mention(word.text);
        const auto macro = macros_.find(word.text);
        if (macro == macros_.end() || !seen.insert(word.text).second) continue;
        if (macro->second.is_pythons) return used_at(pragma, word.text);
        unordered_.insert(std::string(macro->second.definition));
        pending.push_back(macro->second.definition);
      }
    }
    return {};
  }

  void mention_words(const Declaration& declaration) {
    for (const auto& token : declaration.tokens) {
      if (token.is_word()) on_demand_.mention(token.text);
    }
  }

  // Returns the declaration's lines, each with its position. With `lists_files`, a file is named by its index
  // in `files_`.
  std::string placed_text(const Declaration& declaration, bool lists_files) {
    std::string text;
    const auto& tokens = declaration.tokens;
    for (size_t first = 0, last = 0; first < tokens.size(); first = ++last) {
      const auto& start = tokens[first];
      while (last + 1 < tokens.size() && tokens[last + 1].position == start.position &&
             tokens[last + 1].line == start.line)
        ++last;
      const auto& position = reader_.positions()[start.position];
      const std::string_view line(start.text.begin(), tokens[last].text.end());
      fmt::format_to(std::back_inserter(text), "\n{}{}:{}:{}:{}:{}",
                     lists_files ? list_file(position.name) : paths_.map(position.name), position.flags,
                     start.line, start.column, line.size(), line);
    }
    return text;
  }

  const std::string& list_file(std::string_view name) {
    const auto [known, is_new] = file_numbers_.try_emplace(name);
    if (is_new) {
      known->second = std::to_string(files_.size());
      hasher_.add(paths_.map(files_.emplace_back(unescape(name))));
    }
    return known->second;
  }

  // The system headers that Python.h includes come in another order in each version. Their order among
  // themselves is left out of the key, but not their order relative to other code.
  void hash_unordered() {
    unordered_.merge(on_demand_.take_needed());
    for (const auto& text : unordered_) hasher_.add(text);
    unordered_.clear();
  }

  DeclarationReader reader_;
  const PythonHeaders& headers_;
  const MacroUses& macro_uses_;
  const PathMap& paths_;
  std::unordered_set<std::string_view> listed_;
  std::vector<Source> sources_;  // One for each inclusion.
  bool has_reached_python_ = false;

  PythonNames names_;
  std::unordered_map<std::string_view, Macro> macros_;
  // The first use of each word in the project's code, in order. There is one set for each WordUse.
  std::vector<std::pair<PlacedToken, WordUse>> project_words_;
  std::array<std::unordered_set<std::string_view>, 3> seen_in_project_;

  Hasher hasher_;
  Strings pragmas_{""};  // A digest of the pragmas in effect, and one for each that a `pop` will return to.
  OnDemandDeclarations on_demand_;
  std::set<std::string> unordered_;
  Strings files_;
  std::unordered_map<std::string_view, std::string> file_numbers_;
};

}  // namespace

Result<TextWithoutPython> hash_without_python(std::string_view text, const std::vector<NamedFile>& files,
                                              const PythonHeaders& headers, const MacroUses& macro_uses,
                                              const PathMap& paths) {
  return PythonRemover(text, files, headers, macro_uses, paths).run();
}

std::string describe_use(const std::string& path, uint32_t line, std::string_view name,
                         const PathMap& paths) {
  const auto mapped = paths.map(path);
  return fmt::format("{}:{} uses {}", mapped.starts_with("./") ? mapped.substr(2) : mapped, line, name);
}

}  // namespace wheelmill::compile
