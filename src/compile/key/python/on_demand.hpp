// Holds declarations that belong in a key only if the rest of the text names them.
//
// Each version of Python.h includes other headers of the C library, in another order. Most of what those
// declare is never used, and a typedef such as off_t comes from whichever header is first. So a declaration
// from those headers enters the key where its name is first mentioned, together with all that it mentions in
// turn.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compile/key/declarations.hpp"

namespace wheelmill::compile {

// Returns the declaration's tokens without their positions.
std::string tokens_text(const Declaration& declaration);

class OnDemandDeclarations {
 public:
  OnDemandDeclarations();

  // The declaration must have a name. `context` is anything else that its meaning depends on.
  void add(const Declaration& declaration, std::string_view context);
  void mention(std::string_view name);

  // Returns the texts that have become needed since the last call, sorted. No text is returned twice.
  std::set<std::string> take_needed() { return std::exchange(needed_, {}); }

 private:
  using Words = std::vector<std::string_view>;
  struct Waiting {
    std::string text;
    Words words;
  };
  struct Name {
    bool is_mentioned = false;
    std::vector<size_t> waiting;  // Indexes into `declarations_`.
  };

  Words possible_names(const Declaration& declaration);
  Waiting resolve_typedef(const Declaration& declaration);
  void need(size_t declaration, Words& mentions);

  std::vector<Waiting> declarations_;
  std::unordered_map<std::string_view, Name> names_;
  std::unordered_map<std::string_view, Words> typedefs_;  // The words that each plain typedef stands for.
  std::unordered_set<std::string_view> known_words_;      // Keywords, and the names of earlier declarations.
  std::unordered_set<std::string> ever_needed_;
  std::set<std::string> needed_;
};

}  // namespace wheelmill::compile
